rayscope_tests(compute compute)

rayscope_tests(compare compare import)

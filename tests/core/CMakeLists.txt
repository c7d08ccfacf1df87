rayscope_tests(core core)

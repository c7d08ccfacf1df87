rayscope_tests(import import)

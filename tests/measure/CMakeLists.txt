rayscope_tests(measure measure)

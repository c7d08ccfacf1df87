rayscope_tests(image image)

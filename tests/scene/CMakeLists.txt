rayscope_tests(scene scene)

find_package(embree 3 REQUIRED)
rayscope_tests(render render import embree)

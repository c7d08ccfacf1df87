find_package(X11 REQUIRED)
rayscope_tests(viewer viewer import X11::X11)
rayscope_tests_run_program(viewer)

find_package(X11 REQUIRED)
find_package(nlohmann_json REQUIRED)
rayscope_tests(viewer viewer import nlohmann_json::nlohmann_json X11::X11)
rayscope_tests_run_program(viewer)
# These tests drive a real window, so other tests must not compete with them for the processor.
set_tests_properties(viewer PROPERTIES RUN_SERIAL ON)

rayscope_tests(import import fuzz_targets)
add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)

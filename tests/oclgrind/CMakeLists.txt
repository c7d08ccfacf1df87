find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind PATHS /usr/lib REQUIRED)

add_executable(oclgrind_tests kernels_test.cpp ../render/fixture.cpp)
target_link_libraries(oclgrind_tests PRIVATE render import test_support GTest::gtest_main)
target_compile_options(oclgrind_tests PRIVATE -O1)
rayscope_warnings(oclgrind_tests)
add_dependencies(oclgrind_tests test_layer)

set(environment
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache
    OCL_ICD_VENDORS=${OCLGRIND_DRIVER} OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 OCLGRIND_MAX_ERRORS=20
    # LLVM's optimiser and inliner make intrinsics that Oclgrind 21.10 lacks.
    "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -Dalways_inline="
    # It also crashes if two threads call it at once, or if a program is built between asking for the size of
    # another's binary and for its bytes.
    OPENCL_LAYERS=$<TARGET_FILE:test_layer> LAYER_SERIAL=1 LAYER_NO_BINARIES=1)
# It takes minutes, so only `ctest -C slow` runs it.
add_test(NAME oclgrind CONFIGURATIONS slow COMMAND oclgrind_tests)
set_tests_properties(oclgrind PROPERTIES TIMEOUT 3600 ENVIRONMENT "${environment}")

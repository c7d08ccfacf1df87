# The layer hooks every function that Khronos' header lists, not only those that rayscope knows of.
find_file(OPENCL_ICD_HEADER CL/cl_icd.h REQUIRED)
file(READ ${OPENCL_ICD_HEADER} header)
string(REGEX MATCH "typedef struct _cl_icd_dispatch {[^}]*}" table "${header}")
string(REGEX MATCHALL "[ \n*]cl[A-Z][A-Za-z0-9]*;" functions "${table}")
string(REGEX REPLACE "[ \n*](cl[A-Za-z0-9]*);+" "HOOK(\\1)\n" hooks "${functions}")
file(CONFIGURE OUTPUT hooks.inc CONTENT "${hooks}")

add_library(test_layer MODULE layer.cpp)
target_include_directories(test_layer SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
rayscope_warnings(test_layer)

target_compile_definitions(app_tests PRIVATE RAYSCOPE_TEST_LAYER="$<TARGET_FILE:test_layer>")
add_dependencies(app_tests test_layer)

find_package(nlohmann_json REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

# Python loads this library with ctypes, so one build serves every version of Python.
add_library(binding MODULE binding.cpp)
target_include_directories(binding SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(binding PRIVATE api nlohmann_json::nlohmann_json)
target_compile_definitions(binding PRIVATE RAYSCOPE_VERSION="${PROJECT_VERSION}")
set_target_properties(binding PROPERTIES CXX_VISIBILITY_PRESET hidden)
rayscope_warnings(binding)

if(SKBUILD)
    install(TARGETS binding rayscope DESTINATION rayscope)
    install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/rayscope-slurm DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()

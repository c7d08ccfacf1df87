find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT RAYSCOPE_VIEWER)
    list(FILTER sources EXCLUDE REGEX "/commands/view\\.cpp$")
endif()
add_executable(rayscope ${sources})
rayscope_headers(rayscope app)
target_link_libraries(rayscope PRIVATE api tuning compare $<TARGET_NAME_IF_EXISTS:viewer> CLI11::CLI11
                                       nlohmann_json::nlohmann_json)
target_compile_definitions(rayscope PRIVATE RAYSCOPE_VERSION="${PROJECT_VERSION}")
rayscope_warnings(rayscope)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                COMPILE_DEFINITIONS RAYSCOPE_VIEWER=$<BOOL:${RAYSCOPE_VIEWER}>)

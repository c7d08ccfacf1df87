find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(rayscope ${sources})
rayscope_headers(rayscope app)
target_link_libraries(rayscope PRIVATE import measure viewer CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(rayscope PRIVATE RAYSCOPE_VERSION="${PROJECT_VERSION}")
rayscope_warnings(rayscope)

find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

# tinygltf must come before Draco, whose library exports another version of it with other struct layouts.
rayscope_module(import PUBLIC scene PRIVATE meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::assimp
                                            PkgConfig::tinygltf PkgConfig::draco PkgConfig::toml PkgConfig::libzip
                                            PkgConfig::pugixml ZLIB::ZLIB)
target_compile_definitions(import PRIVATE RAYSCOPE_PROGRAMS_FROM_LIBRARY="${programs_from_library}")
rayscope_embed(import embedded_scenes ${PROJECT_SOURCE_DIR}/scenes default.toml)

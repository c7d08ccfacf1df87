pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

rayscope_module(compare PUBLIC measure PRIVATE import PkgConfig::toml)

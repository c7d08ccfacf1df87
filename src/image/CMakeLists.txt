find_package(OpenEXR REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp)

rayscope_module(image PUBLIC core PRIVATE OpenEXR::OpenEXR PkgConfig::stb PkgConfig::webp)

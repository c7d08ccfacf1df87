#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "image/image.hpp"

namespace rayscope::import {

/// An equirectangular map whose values are finite and not negative. What is mended is added to `warnings`.
FloatImage read_environment_map(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace rayscope::import

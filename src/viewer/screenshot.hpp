#pragma once

#include <filesystem>

#include "image/image.hpp"

namespace rayscope::viewer {

/// Writes rayscope-NNN.png in the working folder, with the first number that is free, and returns its path.
std::filesystem::path save_screenshot(const ByteImage& image);

}  // namespace rayscope::viewer

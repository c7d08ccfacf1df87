#pragma once

#include <map>

#include "import/image_table.hpp"

namespace rayscope::import {

using MaterialLibrary = std::map<std::string, Material, std::less<>>;

/// Adds the materials of an MTL file, whose textures refer to `images`. A file that cannot be opened gives a
/// warning in `scene`, and false.
bool read_mtl(const std::filesystem::path& path, MaterialLibrary& library, ImageTable& images, Scene& scene);

}  // namespace rayscope::import

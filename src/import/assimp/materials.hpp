#pragma once

#include "import/image_table.hpp"

struct aiMaterial;
struct aiScene;

namespace rayscope::import {

/// Its textures refer to `images`, whose decoders point into `file`.
Material read_assimp_material(const aiScene& file, const aiMaterial& source, const std::filesystem::path& path,
                              ImageTable& images);

}  // namespace rayscope::import

#pragma once

#include "import/gltf/document.hpp"
#include "import/image_table.hpp"

namespace rayscope::import::gltf {

/// `materials[index]`, or glTF's default material for -1. Its textures refer to `images`; warnings go to `scene`.
Material read_material(const Document& document, int index, ImageTable& images, Scene& scene);

}  // namespace rayscope::import::gltf

#pragma once

#include <vector>

#include "render/pack/texels.hpp"
#include "scene/scene.hpp"
#include "shared/surface.h"

namespace rayscope {

struct PackedMaterials {
    std::vector<gpu::Material> materials;
    std::vector<gpu::Texture> textures;
    PackedTexels texels;
};

PackedMaterials pack_materials(const Scene& scene, uint64_t texture_budget);

/// Renews `materials` and `textures`. The scene's materials must use the images that they did.
void repack_materials(const Scene& scene, PackedMaterials& packed);

}  // namespace rayscope

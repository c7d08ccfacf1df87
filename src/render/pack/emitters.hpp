#pragma once

#include "render/pack/geometry.hpp"
#include "render/pack/light_tree.hpp"

namespace rayscope {

/// The triangles that give any light, with their slots as indices.
std::vector<TreeLight> emitting_triangles(const Scene& scene, const PackedGeometry& geometry);

}  // namespace rayscope

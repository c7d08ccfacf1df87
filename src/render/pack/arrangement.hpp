#pragma once

#include <vector>

#include "accel/bvh.hpp"
#include "scene/animation.hpp"

namespace rayscope {

/// A part of a mesh, as it is stored once.
struct Piece {
    Part part;
    mat4 transform{1};
    uint32_t group = 0;
    uint32_t first_triangle = 0;  ///< in the scene's numbering, less that of its placement
    uint32_t instance = NONE;     ///< that it is a copy for, if it is in world space
};

/// What is copied into world space and what stays an instance.
struct Arrangement {
    std::vector<Piece> pieces;  ///< the emitting ones first
    std::vector<Placement> placements;
    std::vector<uint32_t> placed;  ///< the instance of each placement
    uint32_t group_count = 1;
};

/// Copies each mesh that is placed once, further ones until they add `copied_triangles`, and every emitting part,
/// since lights are sampled in world space. Meshes that move keep their own trees, which leaves the world's as it is.
Arrangement arrange(const Scene& scene, uint64_t copied_triangles, const Movers& movers);

}  // namespace rayscope

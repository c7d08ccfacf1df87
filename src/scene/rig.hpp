#pragma once

#include <span>

#include "scene/geometry.hpp"

namespace rayscope {

/// What a weight of 1 adds to each vertex. Any of the three may be empty.
struct MorphTarget {
    std::vector<vec3> positions, normals, tangents;
};

/// Four of each vertex's joints. One whose weight is 0 need not exist.
struct Influences {
    std::vector<glm::uvec4> joints;
    std::vector<vec4> weights;
};

/// A geometry's vertices before morphing and skinning, and how those move them.
struct Rig {
    std::vector<vec3> positions, normals;
    std::vector<vec4> tangents;
    std::vector<MorphTarget> targets;
    std::vector<Influences> influences;
};

struct RigPose {
    std::vector<float> morph_weights;
    std::vector<mat4> joints;  ///< from the rig's space to the geometry's
};

/// Sets the geometry's positions, normals and tangents: morphed, and then skinned.
void deform(const Rig& rig, const RigPose& pose, Geometry& geometry);

/// Reverses the triangles that the joints mirror. A second call undoes the first.
void reverse_mirrored_triangles(const Rig& rig, const RigPose& pose, Geometry& geometry);

/// The rig whose vertex i is vertex `sources[i]` of this one.
Rig with_vertices(Rig rig, std::span<const uint32_t> sources);

}  // namespace rayscope

#pragma once

#include "scene/scene.hpp"

namespace rayscope {

/// In seconds, of the animation and the camera path; 0 for a still scene.
float duration_of(const Scene& scene);

/// Rising indices of the instances whose transform, and the geometries whose vertices, change over time.
struct Movers {
    std::vector<uint32_t> instances;
    std::vector<uint32_t> geometries;
};

Movers movers_of(const Scene& scene);

/// Sets the movers' transforms, positions, normals and tangents, and the places of the lights and cameras that follow
/// nodes. No count, index or triangle changes, and the scene stays valid. Past its ends, an animation holds still.
/// The camera path is left to camera_at.
void pose(Scene& scene, float seconds);

/// Of poses spread over the whole animation.
Box bounds_over_time(const Scene& scene);

/// Sets an instance's transform, as near as is usable. If it is animated, later poses keep the change.
void move_instance(Scene& scene, size_t index, const mat4& transform);

/// Whether `pose` moves it: it has a mount, and is where the last pose left it. So one that the user moves stays there.
bool follows_node(const Light& light);
bool follows_node(const Camera& camera);

/// Makes all that have a mount follow their nodes from where they are.
void fasten_mounts(Scene& scene);

}  // namespace rayscope

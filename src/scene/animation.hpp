#pragma once

#include "scene/scene.hpp"

namespace rayscope {

/// The length in seconds of the animation or the camera path, whichever is longer. It is 0 for a still scene.
float duration_of(const Scene& scene);

/// The indices, in ascending order, of the instances whose transforms are animated and of the geometries whose vertices
/// are.
struct Movers {
    std::vector<uint32_t> instances;
    std::vector<uint32_t> geometries;
};

Movers movers_of(const Scene& scene);

/// Whether the values of a material or a light change over time.
bool has_animated_values(const Scene& scene);

template <class Item>
void animate(Item& item, float seconds) {
    if (item.animator) (*item.animator)(item, seconds);
}

/// Poses the scene for a time. That sets the transforms of animated instances, the positions, normals and tangents of
/// deforming geometry, the lights and cameras that follow nodes, and all animated values. No count, index or triangle
/// changes, and the scene stays valid.
///
/// Before its start and after its end, an animation holds still. The camera path is not applied; use camera_at for
/// that.
void pose(Scene& scene, float seconds);

/// The two halves of `pose`. A renderer that follows a scene deforms the geometry on its device, and needs only the
/// first half. The second is needed before a renderer is built.
void pose_without_vertices(Scene& scene, float seconds);
void pose_vertices(Scene& scene);

/// The geometry's positions in the current pose, whether or not pose_vertices has been called for that.
std::vector<vec3> posed_positions(const Scene& scene, uint32_t geometry);

/// The framing_bounds of the scene over a number of poses that are spread evenly through the animation.
Box bounds_over_time(const Scene& scene);

/// Sets an instance's transform, adjusted by usable_transform if necessary. If the instance is animated, later poses
/// keep the change.
void move_instance(Scene& scene, size_t index, const mat4& transform);

/// Whether `pose` moves the light or camera. It must have a mount, and still be where the last pose left it. So once
/// the user moves it, it stays where they put it.
bool follows_node(const Light& light);
bool follows_node(const Camera& camera);

inline bool is_animated(const Camera& camera) {
    return follows_node(camera) || camera.animator;
}

/// From now on, `pose` leaves the light or camera as it is.
template <class Item>
void stop_animating(Item& item) {
    item.mount.reset();
    item.animator.reset();
}

/// Keeps the present pose for all times. The camera path stays.
void remove_animation(Scene& scene);

/// Makes every light and camera that has a mount follow its node, starting from where it is now.
void attach_mounts(Scene& scene);

}  // namespace rayscope

#include "scene/animation.hpp"

#include "core/parallel.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

template <class Item, class Task>
void for_each_in_parallel(const std::vector<Item>& items, Task task) {
    constexpr size_t items_per_task = 256;
    parallel_chunks(items.size(), items_per_task, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) task(items[i]);
    });
}

void pose_nodes(Animation& animation, float seconds) {
    std::vector<glm::dmat4>& transforms = animation.transforms;
    const Precision precision = animation.precision;
    for_each_in_parallel(animation.nodes, [&](const AnimatedNode& node) {
        NodeTransform local = node.local;
        if (node.translation) local.translation = vector_at(node.translation, seconds, precision);
        if (node.rotation) local.rotation = rotation_at(node.rotation, seconds);
        if (node.scale) local.scale = vector_at(node.scale, seconds, precision);
        if (node.visibility && numbers_at(node.visibility, seconds)[0] == 0) local.scale = glm::dvec3(0);
        transforms[node.node] = local.matrix(precision);
    });
    for (const auto& [node, parent, fixed] : animation.links) {
        transforms[node] = product(transforms[parent], fixed ? *fixed : transforms[node], precision);
    }
}

void pose_instances(Scene& scene) {
    const Precision precision = scene.animation.precision;
    for_each_in_parallel(scene.animation.instances, [&](const MovingInstance& moving) {
        glm::dmat4 transform = product(moving.placement, scene.animation.transforms[moving.node], precision);
        if (moving.instance_to_node) transform = product(transform, *moving.instance_to_node, precision);
        scene.instances[moving.instance].transform = usable_transform(transform, moving.extent);
    });
}

void apply_deformation(const Animation& animation, const Deformation& deformation, Geometry& geometry) {
    deform(*deformation.rig, animation.pose_of(deformation), geometry);
    for (vec3& position : geometry.positions) position = clamped_point(position, deformation.limit);
}

mat3 frame_of(const Light& light) {
    return {light.position, light.direction, vec3(0)};
}

mat3 frame_of(const Camera& camera) {
    return {camera.position, camera.target, camera.up};
}

/// If the node's transform has collapsed and gives no direction, the light or camera keeps its previous direction.
void follow_transform(Light& light, const mat4& transform) {
    light.position = clamped_point(transform[3], max_coordinate);
    const vec3 forward = forward_of(transform);
    if (forward != vec3(0) && light.type != LightType::point) light.direction = forward;
}

void follow_transform(Camera& camera, const mat4& transform) {
    vec3 forward = forward_of(transform);
    if (forward == vec3(0)) forward = axes_of(camera).forward;
    if (const vec3 up = unit_or_zero(vec3(transform[1])); up != vec3(0)) camera.up = up;
    camera.position = clamped_point(transform[3], max_coordinate);
    // The target must be far enough away that rounding it does not change the camera's direction.
    const float min_distance = 1e-3f * glm::length(camera.position);
    camera.target = camera.position + std::max(camera.mount->target_distance, min_distance) * forward;
}

template <class Item>
void pose_mounted(std::vector<Item>& items, const Animation& animation) {
    for (Item& item : items) {
        if (!follows_node(item)) continue;
        follow_transform(item, item.mount->placement * mat4(animation.transforms[item.mount->node]));
        item.mount->posed = frame_of(item);
    }
}

template <class Item>
void animate_each(std::vector<Item>& items, float seconds) {
    for (Item& item : items) animate(item, seconds);
}

}  // namespace

bool has_animated_values(const Scene& scene) {
    const auto has_animator = [](const auto& item) { return item.animator != nullptr; };
    return std::ranges::any_of(scene.materials, has_animator) || std::ranges::any_of(scene.lights, has_animator);
}

float duration_of(const Scene& scene) {
    return std::max(scene.animation.duration, scene.path.empty() ? 0 : scene.path.back().time);
}

Movers movers_of(const Scene& scene) {
    Movers movers;
    for (const MovingInstance& moving : scene.animation.instances) movers.instances.push_back(moving.instance);
    for (const Deformation& moving : scene.animation.deformations) movers.geometries.push_back(moving.geometry);
    return movers;
}

void pose_without_vertices(Scene& scene, float seconds) {
    pose_nodes(scene.animation, seconds);
    pose_instances(scene);
    for (Deformation& deformation : scene.animation.deformations) {
        if (deformation.morph_curve) deformation.morph_weights = numbers_at(deformation.morph_curve, seconds);
    }
    pose_mounted(scene.lights, scene.animation);
    pose_mounted(scene.cameras, scene.animation);
    animate_each(scene.materials, seconds);
    animate_each(scene.lights, seconds);
    animate_each(scene.cameras, seconds);
}

void pose_vertices(Scene& scene) {
    parallel_for(scene.animation.deformations.size(), [&](size_t i) {
        const Deformation& deformation = scene.animation.deformations[i];
        apply_deformation(scene.animation, deformation, scene.geometries[deformation.geometry]);
    });
}

void pose(Scene& scene, float seconds) {
    pose_without_vertices(scene, seconds);
    pose_vertices(scene);
}

std::vector<vec3> posed_positions(const Scene& scene, uint32_t geometry) {
    const auto moving = scene.animation.find_deformation(geometry);
    if (!moving) return scene.geometries[geometry].positions;
    Geometry posed;
    apply_deformation(scene.animation, scene.animation.deformations[*moving], posed);
    return std::move(posed.positions);
}

Box bounds_over_time(const Scene& scene) {
    constexpr int steps = 32;
    Scene shapes{.geometries = scene.geometries,
                 .meshes = scene.meshes,
                 .instances = scene.instances,
                 .materials = scene.materials,
                 .animation = scene.animation};
    Box bounds;
    for (int step = 0; step <= steps; ++step) {
        pose(shapes, scene.animation.duration * step / steps);
        bounds.grow(framing_bounds(shapes));
    }
    return bounds;
}

void move_instance(Scene& scene, size_t index, const mat4& transform) {
    Instance& instance = scene.instances[index];
    const mat4 usable = usable_transform(transform, extent_of(scene, scene.meshes[instance.mesh]));
    if (const auto moving = scene.animation.find_instance(index)) {
        mat4& placement = scene.animation.instances[*moving].placement;
        placement = glm::dmat4(usable) * glm::inverse(glm::dmat4(instance.transform)) * glm::dmat4(placement);
    }
    instance.transform = usable;
}

bool follows_node(const Light& light) {
    return light.mount && light.mount->posed == frame_of(light);
}

bool follows_node(const Camera& camera) {
    return camera.mount && camera.mount->posed == frame_of(camera);
}

void remove_animation(Scene& scene) {
    scene.animation = {};
    for (Light& light : scene.lights) stop_animating(light);
    for (Camera& camera : scene.cameras) stop_animating(camera);
    for (Material& material : scene.materials) material.animator.reset();
}

void attach_mounts(Scene& scene) {
    for (Light& light : scene.lights) {
        if (light.mount) light.mount->posed = frame_of(light);
    }
    for (Camera& camera : scene.cameras) {
        if (!camera.mount) continue;
        camera.mount->posed = frame_of(camera);
        camera.mount->target_distance = glm::distance(glm::dvec3(camera.position), glm::dvec3(camera.target));
    }
}

}  // namespace rayscope

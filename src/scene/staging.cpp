#include "scene/staging.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "scene/animation.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

struct SoftBox {
    float azimuth = 0, elevation = 0;  ///< in degrees, as for a Sky's sun
    vec2 half_size{1};                 ///< at a distance of 1
    float radiance = 0;
};

/// The radiances are chosen so that a white model is about 1, and needs no exposure.
struct StudioSetUp {
    float walls = 0, floor = 0, backdrop = 0;
    std::array<SoftBox, 3> boxes;  ///< the key light, the fill light and the back light
};

const StudioSetUp& set_up_of(Studio studio) {
    static const StudioSetUp set_ups[] = {
        {0.36f, 0.42f, 1.1f, {{{-30, 48, {0.5, 0.42}, 4.6f}, {75, 18, {0.3, 0.5}, 2.2f}, {170, 55, {0.6, 0.2}, 2.6f}}}},
        {0.8f, 0.7f, 1.15f, {{{-40, 35, {0.8, 0.8}, 0.7f}, {70, 25, {0.8, 0.8}, 0.4f}, {180, 80, {0.7, 0.7}, 0.4f}}}},
        {0.14f, 0.16f, 0.45f, {{{-45, 42, {0.2, 0.2}, 24}, {80, 15, {0.2, 0.5}, 1.5f}, {150, 40, {0.1, 0.3}, 10}}}},
        {0.05f, 0.03f, 0.025f, {{{-10, 60, {0.6, 0.3}, 4.5f}, {-105, 15, {0.1, 0.6}, 11}, {135, 15, {0.1, 0.6}, 11}}}},
    };
    return set_ups[static_cast<size_t>(studio)];
}

/// A frame whose Z points along `forward`, and whose X is level.
mat3 facing(vec3 forward) {
    const CameraAxes axes = axes_of({.position = forward});
    return {axes.right, axes.up, -axes.forward};
}

float radiance_of(const SoftBox& box, vec3 direction) {
    const float around = glm::radians(box.azimuth), up = glm::radians(box.elevation);
    const vec3 local =
        direction * facing({std::sin(around) * std::cos(up), std::sin(up), std::cos(around) * std::cos(up)});
    if (local.z <= 0) return 0;
    const vec2 offset = glm::abs(vec2(local) / local.z) / box.half_size;
    const vec2 inside = 1.0f - glm::smoothstep(0.85f, 1.15f, offset);
    return box.radiance * inside.x * inside.y;
}

}  // namespace

float studio_radiance(Studio studio, vec3 direction) {
    const StudioSetUp& set_up = set_up_of(studio);
    // Dimmer walls near the horizon give polished metal a dark band, which shows its shape.
    float radiance =
        glm::mix(set_up.floor, set_up.walls * (0.55f + 0.6f * direction.y), glm::smoothstep(-0.15f, 0.1f, direction.y));
    for (const SoftBox& box : set_up.boxes) radiance += radiance_of(box, direction);
    return radiance;
}

std::optional<vec3> plain_backdrop(const Backdrop& backdrop, const std::optional<Studio>& studio, float intensity) {
    if (backdrop.kind == Backdrop::Kind::color) return backdrop.color;
    if (!studio || backdrop.kind == Backdrop::Kind::blurred) return std::nullopt;
    return vec3(intensity * set_up_of(*studio).backdrop);
}

void place_area_light(const AreaLight& light, Scene& scene) {
    // The built-in flat shapes face +Y.
    const vec3 forward = unit_or_zero(light.target - light.position);
    const mat3 axes = facing(forward == vec3(0) ? vec3(0, -1, 0) : forward);
    const vec3 scale(light.size.x, std::sqrt(light.size.x * light.size.y), light.size.y);
    move_instance(scene, light.instance, compose(light.position, {axes[0], axes[2], -axes[1]}, scale));
    Material& material = scene.materials[scene.meshes[scene.instances[light.instance].mesh].parts[0].material];
    material.emission = light.is_hidden ? vec3(0) : light.radiance;
    // A hidden panel keeps its instance, so that showing it again renumbers nothing.
    material.alpha_mode = light.is_hidden ? AlphaMode::mask : AlphaMode::opaque;
    material.opacity = light.is_hidden ? 0 : 1;
    material.hidden_from_camera = !light.visible_to_camera;
}

Ground ground_for(const Scene& scene) {
    Box bounds = scene.animation.duration > 0 ? bounds_over_time(scene) : framing_bounds(scene);
    if (bounds.empty() || max_component(bounds.size()) == 0) bounds = {vec3(-1, 0, -1), vec3(1)};
    const float diagonal = glm::length(bounds.size());
    const Environment& environment = scene.environment;
    const auto* studio = std::get_if<Studio>(&environment.source);
    // The floor shows in the model's reflections, and lights it from below, so it should look like the backdrop. A
    // white one would wash out the shading of white models.
    const vec3 color =
        plain_backdrop(environment.backdrop, studio ? std::optional(*studio) : std::nullopt, 1).value_or(vec3(0.5f));
    // The gap keeps a flat model from lying in the floor.
    return {{bounds.center().x, bounds.min.y - 1e-4f * diagonal, bounds.center().z},
            std::min(20 * diagonal, max_coordinate / 2),
            {.name = "floor",
             .base_color = glm::min(color, 0.55f),
             .roughness = 0.2f,
             .shadow_catcher = true,
             .specular = 0}};
}

std::optional<float> ground_height(const Scene& scene) {
    for (const Instance& instance : scene.instances) {
        const std::vector<Part>& parts = scene.meshes[instance.mesh].parts;
        if (parts.empty() || !scene.materials[parts[0].material].shadow_catcher) continue;
        float top = -infinity;
        for (const vec3 position : scene.geometries[parts[0].geometry].positions)
            top = std::max(top, transform_point(instance.transform, position).y);
        return top;
    }
    return std::nullopt;
}

Turntable::Turntable(const Scene& scene) : center_(framing_bounds(scene).center()) {
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (is_staging(scene, scene.instances[i])) continue;
        instances_.push_back(i);
        at_rest_.push_back(scene.instances[i].transform);
    }
}

void Turntable::turn(double turns, Scene& scene) const {
    const glm::dmat4 rotation =
        glm::rotate(translation_by(center_), 2 * std::numbers::pi * turns, glm::dvec3(0, 1, 0)) *
        translation_by(-center_);
    for (size_t i = 0; i < instances_.size(); ++i)
        scene.instances[instances_[i]].transform = rotation * glm::dmat4(at_rest_[i]);
}

}  // namespace rayscope

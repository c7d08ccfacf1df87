#include "render/pack/lights.hpp"

#include "scene/staging.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

gpu::PointLight pack_point_light(const Light& light) {
    float scale = 0, offset = 1;
    if (light.type == LightType::spot) {
        scale = 1 / std::max(std::cos(light.inner_angle) - std::cos(light.outer_angle), 1e-3f);
        offset = -std::cos(light.outer_angle) * scale;
    }
    return {{light.position, 1 / light.range}, {light.intensity, scale}, {light.direction, offset}};
}

/// The square root spreads the samples more evenly than the irradiance would, because the brightest light is often
/// occluded.
float sampling_weight(float irradiance) {
    return std::sqrt(irradiance);
}

void add_distant_light(const Light& light, SceneArrays& arrays) {
    if (max_component(light.intensity) <= 0) return;
    const float half_sine = std::sin(light.angular_radius / 2);
    arrays.distant_lights.host.push_back({{-light.direction, 2 * half_sine * half_sine},
                                          {light.intensity, sampling_weight(mean_component(light.intensity))}});
}

mat3 rotation_of(const Environment& environment) {
    const vec2 turn(std::cos(glm::radians(environment.rotation)), std::sin(glm::radians(environment.rotation)));
    return {turn.x, 0, -turn.y, 0, 1, 0, turn.y, 0, turn.x};
}

void add_environment(const Environment& environment, const EnvironmentLayout& map, SceneArrays& arrays) {
    const mat3 rotation = rotation_of(environment);
    const auto* color = std::get_if<vec3>(&environment.source);
    gpu::Lighting& lighting = arrays.lighting;
    lighting.rotation = {rotation[2].z, rotation[2].x};
    lighting.environment = color ? vec4(environment.intensity * *color, 0) : vec4(environment.intensity);
    lighting.map_width = map.size.x;
    lighting.map_height = map.size.y;
    lighting.cell_columns = map.cells.x;
    lighting.cell_rows = map.cells.y;
    lighting.map_probability = sampling_weight(pi * environment.intensity * map.mean_radiance);
    if (const auto backdrop = plain_backdrop(environment.backdrop, map.studio, environment.intensity)) {
        lighting.backdrop = gpu::BACKDROP_COLOR;
        lighting.backdrop_color = *backdrop;
    } else if (environment.backdrop.kind == Backdrop::Kind::blurred && !color) {
        lighting.backdrop = gpu::BACKDROP_BLURRED;
    }
    if (std::optional<Light> sun = map.sun) {
        sun->intensity *= environment.intensity;
        sun->direction = rotation * sun->direction;
        add_distant_light(*sun, arrays);
    }
}

/// The value for SceneLight::open_air. The map's irradiance is estimated from its first two bands of spherical
/// harmonics (Ramamoorthi and Hanrahan 2001). The surface is tried facing up, and facing the overall direction of the
/// light. Most of a model is turned partly away from the light, so directed light counts with the mean cosine over
/// the lit side of a ball, as seen from the light.
float open_air_light(const Environment& environment, const EnvironmentLayout& map, const SceneArrays& arrays) {
    const auto* color = std::get_if<vec3>(&environment.source);
    const float ambient = environment.intensity * (color ? mean_component(*color) : map.mean_radiance);
    const vec3 gradient = 2 * environment.intensity * (rotation_of(environment) * map.mean_direction);
    const auto toward = [](const gpu::DistantLight& light) {
        return vec3(light.direction_cap) * mean_component(vec3(light.irradiance_probability)) / pi;
    };
    const auto radiance_facing = [&](vec3 normal) {
        float radiance = ambient + glm::dot(gradient, normal);
        for (const gpu::DistantLight& light : arrays.distant_lights.host)
            radiance += std::max(glm::dot(toward(light), normal), 0.0f);
        return radiance;
    };
    vec3 overall = gradient;
    for (const gpu::DistantLight& light : arrays.distant_lights.host) overall += toward(light);
    constexpr float mean_cosine = 2.0f / 3;
    return glm::mix(ambient, std::max(radiance_facing({0, 1, 0}), radiance_facing(unit_or_zero(overall))), mean_cosine);
}

/// Turns the weights of the environment and the distant lights into probabilities. Their irradiance cannot be compared
/// with the intensity of the lights in the light BVH, so each of the two groups gets half of the samples.
void assign_probabilities(SceneArrays& arrays) {
    gpu::Lighting& lighting = arrays.lighting;
    for (const gpu::DistantLight& light : arrays.distant_lights.host) {
        lighting.distant_probability += light.irradiance_probability.w;
    }
    for (gpu::DistantLight& light : arrays.distant_lights.host) {
        light.irradiance_probability.w /= lighting.distant_probability;
    }
    const float total = lighting.map_probability + lighting.distant_probability;
    if (!arrays.light_nodes.host.empty()) lighting.tree_probability = total > 0 ? 0.5f : 1;
    if (total == 0) return;
    lighting.map_probability *= (1 - lighting.tree_probability) / total;
    lighting.distant_probability *= (1 - lighting.tree_probability) / total;
}

}  // namespace

void pack_lights(Emitters emitters, std::span<const Placement> placements, std::span<const Light> lights,
                 const Environment& environment, const EnvironmentLayout& map, SceneArrays& arrays) {
    arrays.lighting = {};
    arrays.point_lights.host.clear();
    arrays.distant_lights.host.clear();
    const uint32_t emitting_triangles = emitters.triangles;
    const Box box = box_of_emitters(emitters, placements);
    for (const Light& light : lights) {
        if (light.is_hidden) continue;
        if (light.type == LightType::directional) {
            add_distant_light(light, arrays);
        } else if (max_component(light.intensity) > 0) {
            emitters.groups[0].push_back(
                {.box = {light.position, light.position},
                 .axis = light.type == LightType::spot ? light.direction : vec3(0),
                 .intensity = mean_component(light.intensity),
                 .child = LIGHT_LEAF | (emitting_triangles + static_cast<uint32_t>(arrays.point_lights.host.size()))});
            arrays.point_lights.host.push_back(pack_point_light(light));
        }
    }
    build_light_trees(std::move(emitters), placements, arrays);
    add_environment(environment, map, arrays);
    assign_probabilities(arrays);
    arrays.lighting.emitters_low = {box.min, 0};
    arrays.lighting.emitters_high = {box.max, 0};
    arrays.lighting.emitting_triangles = emitting_triangles;
    arrays.lighting.distant_count = arrays.distant_lights.host.size();
    // A studio keeps its exposure whatever lamps are added, so that its backdrop stays the same.
    arrays.light = {open_air_light(environment, map, arrays), !arrays.light_nodes.host.empty() && !map.studio};
}

}  // namespace rayscope

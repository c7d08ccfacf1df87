#include "render/pack/lights.hpp"

#include "render/pack/emitters.hpp"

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

/// The root spreads the samples more evenly than the light itself, since the brightest source is often hidden.
float sampling_weight(float irradiance) {
    return std::sqrt(irradiance);
}

void add_distant_light(const Light& light, PackedLights& packed) {
    if (max_component(light.intensity) <= 0) return;
    const float half_sine = std::sin(light.angular_radius / 2);
    packed.distant_lights.push_back({{-light.direction, 2 * half_sine * half_sine},
                                     {light.intensity, sampling_weight(mean_component(light.intensity))}});
}

void add_environment(const Environment& environment, const PackedMap& map, PackedLights& packed) {
    const vec2 turn(std::cos(glm::radians(environment.rotation)), std::sin(glm::radians(environment.rotation)));
    const auto* color = std::get_if<vec3>(&environment.source);
    gpu::Lighting& lighting = packed.lighting;
    lighting.rotation = turn;
    lighting.environment = color ? vec4(environment.intensity * *color, 0) : vec4(environment.intensity);
    lighting.map_width = map.size.x;
    lighting.map_height = map.size.y;
    lighting.cell_columns = map.cells.x;
    lighting.cell_rows = map.cells.y;
    lighting.map_probability = sampling_weight(pi * environment.intensity * map.mean_radiance);
    if (std::optional<Light> sun = map.sun) {
        sun->intensity *= environment.intensity;
        sun->direction = mat3(turn.x, 0, -turn.y, 0, 1, 0, turn.y, 0, turn.x) * sun->direction;
        add_distant_light(*sun, packed);
    }
}

/// Turns the weights of the far lights into probabilities. Near and far lights cannot be compared, so each kind gets
/// half.
void share_samples(PackedLights& packed) {
    gpu::Lighting& lighting = packed.lighting;
    float total = lighting.map_probability;
    for (const gpu::DistantLight& light : packed.distant_lights) total += light.irradiance_probability.w;
    if (!packed.tree.nodes.empty()) lighting.tree_probability = total > 0 ? 0.5f : 1;
    if (total == 0) return;
    const float scale = (1 - lighting.tree_probability) / total;
    lighting.map_probability *= scale;
    for (gpu::DistantLight& light : packed.distant_lights) light.irradiance_probability.w *= scale;
}

}  // namespace

PackedLights pack_lights(const Scene& scene, const PackedGeometry& geometry, const PackedMap& map) {
    PackedLights packed;
    std::vector<TreeLight> near = emitting_triangles(scene, geometry);
    for (const Light& light : scene.lights) {
        if (light.type == LightType::directional) {
            add_distant_light(light, packed);
        } else if (max_component(light.intensity) > 0) {
            near.push_back({.box = {light.position, light.position},
                            .axis = light.type == LightType::spot ? light.direction : vec3(0),
                            .intensity = mean_component(light.intensity),
                            .index = geometry.emitting_slots + static_cast<uint32_t>(packed.point_lights.size())});
            packed.point_lights.push_back(pack_point_light(light));
        }
    }
    packed.tree = build_light_tree(std::move(near), geometry.emitting_slots + packed.point_lights.size());
    add_environment(scene.environment, map, packed);
    share_samples(packed);
    packed.lighting.emitting_slots = geometry.emitting_slots;
    packed.lighting.distant_count = packed.distant_lights.size();
    return packed;
}

}  // namespace rayscope

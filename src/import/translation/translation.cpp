#include "import/translation/translation.hpp"

#include <glm/gtx/transform.hpp>

#include "core/parallel.hpp"
#include "image/color.hpp"
#include "import/limits.hpp"
#include "import/text.hpp"
#include "import/volumes.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import::translation {
namespace {

void fill_with(const Medium& medium, Material& material) {
    material.scattering = medium.scattering;
    material.absorption = medium.absorption;
    material.asymmetry = medium.asymmetry;
}

vec3 interpolated(const FloatImage& image, vec2 point, bool wraps) {
    const vec2 position = glm::clamp(vec2(clamped_point(vec3(point, 0), 1)), 0.0f, 1.0f) * vec2(image.size()) - 0.5f,
               low = glm::floor(position);
    const auto texel = [&](int dx, int dy) {
        const int x = static_cast<int>(low.x) + dx, y = static_cast<int>(low.y) + dy;
        return vec3(image.at(wraps ? (x + image.width) % image.width : std::clamp(x, 0, image.width - 1),
                             std::clamp(y, 0, image.height - 1)));
    };
    const vec2 blend = position - low;
    return glm::mix(glm::mix(texel(0, 0), texel(1, 0), blend.x), glm::mix(texel(0, 1), texel(1, 1), blend.x), blend.y);
}

}  // namespace

void Translation::leave_out(std::string_view kind, std::string_view type) {
    warn(scene, "the {} \"{}\" is left out", kind, printable(type));
}

void Translation::approximate(std::string_view kind, std::string_view type, std::string_view by) {
    warn(scene, "the {} \"{}\" is approximated by {}", kind, printable(type), by);
}

uint32_t Translation::add_group(const std::string& name) {
    scene.meshes.push_back({name});
    return scene.meshes.size() - 1;
}

uint32_t Translation::add_geometry(Shape shape, const FileLocation& place) {
    const uint32_t index = scene.geometries.size();
    if (!shape.key.empty() && !geometries_.try_emplace(shape.key, index).second) return geometries_[shape.key];
    check_limit(triangles_ += shape.triangles, max_triangles, "triangles");
    scene.geometries.emplace_back();
    pending_.push_back({index, std::move(shape), place});
    return index;
}

void Translation::place_grid(const Medium& medium) {
    Material material{
        .name = "volume", .volume = true, .volume_emission = medium.emission, .density_grid = medium.grid};
    fill_with(medium, material);
    add_instance(add_volume_mesh(scene, material), medium.grid_to_world);
    warn(scene, "a medium with a grid fills the grid's own box, whatever shape encloses it");
}

void Translation::add_shape(Shape shape, const FileLocation& place, const mat4& transform, Material material,
                            const Medium* inside, const Medium* outside, std::optional<uint32_t> group) {
    if (material.volume && max_component(material.emission) > 0) {
        warn(scene, "an emitter without a surface is approximated by a black one");
        material = {
            .base_color = vec3(0), .emission = material.emission, .double_sided = material.double_sided, .specular = 0};
    }
    named_media_.insert({inside, outside});
    // A surface that has the same medium on both sides does not enclose it.
    const bool encloses = inside != outside;
    const bool is_hole_in_fog = outside && !inside && outside == around_camera && !outside->grid;
    if (material.volume && outside && !inside && !is_hole_in_fog) {
        shape = std::move(shape).then("inside out", turn_inside_out);
        inside = outside;
    }
    if (inside && (material.volume || material.bounds_solid())) {
        if (encloses && !std::exchange(inside->is_placed, true) && inside->grid) place_grid(*inside);
        if (!inside->grid) fill_with(*inside, material);
    }
    if (material.volume && !is_hole_in_fog && (!encloses || inside->grid)) return;
    const uint32_t material_index = surfaces.add(material);
    if (group) {
        shape = std::move(shape).then("", [transform](Geometry& geometry) { bake_transform(geometry, transform); });
        shape.key.clear();
        scene.meshes[*group].parts.push_back({add_geometry(std::move(shape), place), material_index});
        return;
    }
    const uint32_t geometry = add_geometry(std::move(shape), place);
    const auto [mesh, is_new] = meshes_.try_emplace({geometry, material_index}, scene.meshes.size());
    if (is_new) scene.meshes.push_back({material.name, {{geometry, material_index}}});
    add_instance(mesh->second, transform);
}

void Translation::add_instance(uint32_t mesh, const mat4& transform) {
    check_limit(scene.instances.size() + 1, max_instances, "instances");
    scene.instances.push_back({mesh, transform});
}

void Translation::add_point_light(vec3 position, vec3 intensity) {
    scene.lights.push_back({LightType::point, intensity, position});
}

void Translation::add_distant_light(vec3 direction, vec3 irradiance, float angular_radius) {
    scene.lights.push_back({.type = LightType::directional,
                            .intensity = irradiance,
                            .direction = direction,
                            .angular_radius = angular_radius});
}

void Translation::add_spot_light(vec3 position, vec3 direction, vec3 intensity, float inner_degrees,
                                 float outer_degrees) {
    warn(scene, "the falloff at the edge of a spot light is approximated by glTF's");
    scene.lights.push_back(
        {LightType::spot, intensity, position, direction, glm::radians(inner_degrees), glm::radians(outer_degrees)});
}

void Translation::replace_environment() {
    if (std::exchange(has_environment_, true))
        warn(scene, "all but the last of the lights that surround the scene are left out");
    scene.environment = {};
}

void Translation::set_environment(std::variant<vec3, Sky> light, float intensity) {
    replace_environment();
    if (const vec3* color = std::get_if<vec3>(&light))
        scene.environment.source = glm::max(clamped_point(*color, max_radiance), 0.0f);
    if (const Sky* sky = std::get_if<Sky>(&light)) scene.environment.source = *sky;
    scene.environment.intensity = std::clamp(intensity, 0.0f, max_coordinate);
}

void Translation::set_environment_map(const Parameter& file, vec3 tint, const mat4& to_world, bool wraps,
                                      const std::function<vec2(vec3)>& texel_of) {
    replace_environment();
    FloatImage stored;
    file.place.in_errors([&] {
        stored = read_environment_map(scene.files.emplace_back(find_referenced(source, file.text())), scene.warnings);
    });
    if (!wraps && stored.width != stored.height)
        file.place.fail("an equal-area environment map must be square; pbrt's \"imgtool makeequiarea\" makes one");
    const int height = std::clamp(std::max(stored.height, stored.width / 2), 1, max_image_side / 2);
    FloatImage map(2 * height, height);
    const mat3 to_map = glm::inverse(mat3(to_world));
    parallel_for(height, [&](int y) {
        for (int x = 0; x < map.width; ++x) {
            const vec3 direction = unit_or_zero(to_map * texel_direction({x, y}, map.size()));
            map.at(x, y) = {tint * interpolated(stored, texel_of(direction), wraps), 1};
        }
    });
    repair_pixels(map);
    scene.environment = {.source = std::move(map), .file = source.path};
}

Camera& Translation::add_camera(const mat4& to_world, float right) {
    const vec3 position = to_world[3], forward = unit_or_zero(vec3(to_world[2]));
    if (scene.cameras.empty()) is_left_handed_ = right * glm::determinant(mat3(to_world)) > 0;
    return scene.cameras.emplace_back(Camera{.position = position,
                                             .target = position + std::max(1.0f, glm::length(position)) * forward,
                                             .up = unit_or_zero(vec3(to_world[1]))});
}

void Translation::set_pixel_filter(const std::string& type) {
    const auto known = from_name<PixelFilter>(type == "triangle" ? "tent" : type);
    scene.settings.trace.filter = known.value_or(PixelFilter::gaussian);
    if (!known) approximate("pixel filter", type, "a Gaussian");
}

void Translation::warn_unless_path_tracer(const std::string& type, Names path_tracers) {
    if (!find_name(path_tracers, type))
        warn(scene, "the integrator \"{}\" is replaced by path tracing", printable(type));
}

/// Our cameras never mirror the picture, so the world is mirrored instead.
void Translation::mirror() {
    const vec3 flip(-1, 1, 1);
    for (Instance& instance : scene.instances) instance.transform = glm::scale(flip) * instance.transform;
    for (Light& light : scene.lights)
        std::tie(light.position, light.direction) = std::pair(flip * light.position, flip * light.direction);
    for (Camera& camera : scene.cameras) {
        for (vec3* vector : {&camera.position, &camera.target, &camera.up}) *vector *= flip;
    }
    if (auto* sky = std::get_if<Sky>(&scene.environment.source)) sky->sun_azimuth *= -1;
    if (auto* map = std::get_if<FloatImage>(&scene.environment.source)) {
        for (int y = 0; y < map->height; ++y) std::reverse(&map->at(0, y), &map->at(0, y) + map->width);
    }
}

Scene Translation::finish() {
    // A file may define the same medium again for each shape that touches it.
    const auto properties = [](const Medium* medium) {
        return std::tuple(medium->scattering.x, medium->scattering.y, medium->scattering.z, medium->absorption.x,
                          medium->absorption.y, medium->absorption.z, medium->asymmetry, medium->grid.get());
    };
    std::set<decltype(properties(nullptr))> kept;
    if (around_camera) kept.insert(properties(around_camera));
    for (const Medium* medium : named_media_) {
        if (medium && medium->is_placed) kept.insert(properties(medium));
    }
    const auto is_lost = [&](const Medium* medium) { return medium && !kept.contains(properties(medium)); };
    if (std::ranges::any_of(named_media_, is_lost))
        warn(scene, "a medium that is not inside glass or an invisible surface, nor around the camera, is left out");
    if (around_camera && !around_camera->is_placed && around_camera->grid) {
        place_grid(*around_camera);
    } else if (around_camera && !around_camera->is_placed) {
        const auto coefficient = [](vec3 value) { return glm::max(clamped_point(value, max_coefficient), 0.0f); };
        scene.fog = {coefficient(around_camera->scattering), coefficient(around_camera->absorption),
                     std::clamp(around_camera->asymmetry, -max_asymmetry, max_asymmetry),
                     Box{vec3(-max_coordinate), vec3(max_coordinate)}};
    }
    // Of several errors, the first in the file is reported.
    std::vector<std::string> failures(pending_.size());
    std::atomic<uint64_t> made = 0;
    parallel_for(pending_.size(), [&](size_t i) {
        try {
            // The size of a mesh file is known only now.
            check_limit(made, max_triangles, "triangles");
            Geometry& geometry = scene.geometries[pending_[i].geometry];
            geometry = std::exchange(pending_[i].shape, {}).make();
            made += geometry.triangles.size();
        } catch (const Error& error) {
            failures[i] = error.what();
        }
    });
    for (size_t i = 0; i < failures.size(); ++i) {
        if (!failures[i].empty()) pending_[i].place.fail_with(failures[i]);
    }
    surfaces.decode_images();
    if (is_left_handed_) mirror();
    return std::move(scene);
}

glm::dmat4 looking_at(glm::dvec3 origin, glm::dvec3 target, glm::dvec3 up) {
    const glm::dvec3 z = glm::normalize(target - origin), x = glm::normalize(glm::cross(up, z));
    if (!is_finite(x)) throw Error("the target is at the origin, or straight along the up vector");
    return {{x, 0}, {glm::cross(z, x), 0}, {z, 0}, {origin, 1}};
}

glm::dmat4 rotation_about(glm::dvec3 axis, double degrees) {
    if (glm::length(axis) == 0) throw Error("a rotation needs an axis");
    return glm::rotate(glm::radians(degrees), axis);
}

}  // namespace rayscope::import::translation

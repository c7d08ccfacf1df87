#include "api/arguments.hpp"

#include <fmt/format.h>

#include <bit>
#include <glm/gtc/type_ptr.hpp>

#include "core/log.hpp"
#include "core/parse.hpp"
#include "import/load.hpp"
#include "job/batch.hpp"
#include "scene/transforms.hpp"
#include "scene/world_offset.hpp"

namespace rayscope::api {
namespace {

template <class Value>
TextureImage texture_from(const Image& image, std::span<const Value> values) {
    using Pixel = glm::vec<4, Value>;
    const auto channels = static_cast<size_t>(image.channels);
    if (values.size() != channels * image.width * image.height) {
        throw rayscope::Error("it has {} values for {}x{} pixels of {} channels", values.size(), image.width,
                              image.height, channels);
    }
    rayscope::Image<Pixel> result(image.width, image.height);
    for (size_t i = 0; i < result.pixels.size(); ++i) {
        const Value* given = &values[i * channels];
        if constexpr (std::is_same_v<Value, float>) {
            for (size_t k = 0; k < channels; ++k) in_range("a pixel", given[k], 0, max_radiance);
        }
        const Value alpha = channels % 2 == 0 ? given[channels - 1] : static_cast<Value>(full_scale<Pixel>);
        result.pixels[i] =
            channels < 3 ? Pixel(given[0], given[0], given[0], alpha) : Pixel(given[0], given[1], given[2], alpha);
    }
    return result;
}

/// Like `naming`, for one entry of a list. The name is put together only for an error.
template <class Work>
auto naming_entry(std::string_view name, std::initializer_list<size_t> indices, const Work& work) try {
    return work();
} catch (const rayscope::Error& error) {
    throw rayscope::Error("{}[{}]: {}", name, fmt::join(indices, ", "), error.what());
}

void check_length(std::string_view name, size_t length, size_t views, size_t per_view, std::string_view things) {
    if (length == 0 || length == views * per_view) return;
    throw rayscope::Error("{}: it has {} entries, but there are {} views and {} {}", name, length, views, per_view,
                          things);
}

template <class Enum>
void set_by_name(std::string_view option, const std::optional<std::string>& name, Enum& value) {
    if (name) value = naming(option, [&] { return parse_name<Enum>(*name); });
}

}  // namespace

vec3 in_range(std::string_view name, const Vector& values, double min, double max) {
    return {in_range(name, values[0], min, max), in_range(name, values[1], min, max),
            in_range(name, values[2], min, max)};
}

Matrix to_matrix(const glm::dmat4& matrix) {
    return std::bit_cast<Matrix>(glm::transpose(matrix));
}

glm::dmat4 from_matrix(const Matrix& matrix) {
    const glm::dmat4 converted = glm::transpose(glm::make_mat4(matrix.data()));
    check_affine(converted);
    return compose_in_doubles(converted[3], converted, glm::dvec3(1));
}

TextureImage to_texture(const Image& image) {
    in_range("its width", image.width, 1, max_image_side);
    in_range("its height", image.height, 1, max_image_side);
    in_range("its channels", image.channels, 1, 4);
    return std::visit([&](auto values) { return texture_from(image, values); }, image.values);
}

rayscope::Environment to_environment(const Environment& environment) {
    if (const auto* radiance = std::get_if<Vector>(&environment)) return {in_range("env", *radiance, 0, max_radiance)};
    return naming("env", [&] {
        if (const auto* text = std::get_if<std::string>(&environment)) {
            std::vector<std::string> warnings;
            rayscope::Environment loaded = load_environment(*text, warnings);
            std::ranges::for_each(warnings, log::warning);
            return loaded;
        }
        const TextureImage given = to_texture(std::get<Image>(environment));
        FloatImage map(given.size().x, given.size().y);
        for (int i = 0; i < std::ssize(map.pixels); ++i) {
            const vec3 color = given.at(i % map.width, i / map.width);
            map.pixels[i] = {given.is_float()
                                 ? color
                                 : vec3(srgb_to_linear(color.r), srgb_to_linear(color.g), srgb_to_linear(color.b)),
                             1};
        }
        return rayscope::Environment{std::move(map)};
    });
}

rayscope::Light to_light(const Light& light, glm::dvec3 world_offset) {
    const auto radians = [](const char* name, double degrees, double most) {
        return static_cast<float>(glm::radians(in_range(name, degrees, 0, most)));
    };
    in_range("position", light.position, -max_coordinate / 2, max_coordinate / 2);
    rayscope::Light converted{
        .type = naming("type", [&] { return parse_name<LightType>(light.type); }),
        .intensity = in_range("intensity", light.intensity, 0, max_radiance),
        .position = to_scene_space(glm::make_vec3(light.position.data()), world_offset),
        .direction = unit_or_zero(glm::make_vec3(light.direction.data())),
        .inner_angle = radians("inner_angle", light.inner_angle, in_range("outer_angle", light.outer_angle, 0, 90)),
        .outer_angle = radians("outer_angle", light.outer_angle, 90),
        .angular_radius = radians("angular_radius", light.angular_radius, 90)};
    if (converted.direction == vec3(0)) throw rayscope::Error("direction: it is zero or not finite");
    return converted;
}

std::vector<rayscope::Camera> to_cameras(std::span<const Camera> cameras, ivec2 size, glm::dvec3 world_offset) {
    if (cameras.empty()) throw rayscope::Error("cameras: there are none");
    std::vector<rayscope::Camera> converted;
    converted.reserve(cameras.size());
    for (const Camera& given : cameras) {
        naming_entry("cameras", {converted.size()}, [&] {
            rayscope::Camera& camera = converted.emplace_back(
                naming("camera_to_world", [&] { return camera_with_pose(from_matrix(given.to_world), world_offset); }));
            camera.fov = in_range("fov", given.fov, 0.001, 179);
            camera.orthographic_height = in_range("orthographic_height", given.orthographic_height, 0, max_coordinate);
            camera.near_distance = in_range("near_distance", given.near_distance, 0, max_coordinate);
            camera.aperture = in_range("aperture", given.aperture, 0, max_coordinate);
            camera.focus_distance = in_range("focus", given.focus, 0, max_coordinate);
            if (!given.intrinsics) return;
            const std::array<double, 4>& values = *given.intrinsics;
            naming("intrinsics", [&] {
                set_intrinsics(camera, {{values[0], values[1]}, {values[2], values[3]}}, size);
            });
        });
    }
    return converted;
}

Camera from_camera(const rayscope::Camera& camera, glm::dvec3 world_offset) {
    return {.to_world = to_matrix(pose_of(camera, world_offset)),
            .fov = camera.fov,
            .orthographic_height = camera.orthographic_height,
            .near_distance = camera.near_distance,
            .aperture = camera.aperture,
            .focus = distance_in_focus(camera)};
}

ivec2 to_size(std::array<int, 2> size) {
    return {in_range("size", size[0], 1, max_image_side), in_range("size", size[1], 1, max_image_side)};
}

Settings to_settings(const Options& options, Settings settings) {
    if (options.size) settings.size = to_size(*options.size);
    settings.samples =
        in_range("spp", options.spp.value_or(settings.samples.value_or(default_samples)), 1, max_batch_samples);
    TraceSettings& trace = settings.trace;
    trace.bounces = in_range("bounces", options.bounces.value_or(trace.bounces), 0, max_bounces);
    trace.seed = options.seed.value_or(trace.seed);
    trace.guiding = options.guiding;
    trace.transparent_background = options.transparent.value_or(trace.transparent_background);
    trace.transparent_glass = options.transparent_glass.value_or(trace.transparent_glass);
    set_by_name("filter", options.filter, trace.filter);
    if (options.cull) trace.cull = options.cull;
    set_by_name("integrator", options.integrator, trace.integrator);
    set_by_name("sampling", options.sampling, trace.sampling);
    set_by_name("tonemap", options.tonemap, settings.display.tone_map);
    if (options.exposure) {
        const auto* word = std::get_if<std::string>(&*options.exposure);
        if (word && *word != "auto")
            throw rayscope::Error("exposure: expected a number or \"auto\", not \"{}\"", *word);
        settings.display.auto_exposure = word != nullptr;
        settings.display.exposure = word ? 0 : in_range("exposure", std::get<double>(*options.exposure), -64, 64);
    }
    return settings;
}

LayerFormat to_layer_format(const std::string& name) {
    using Form = LayerFormat::Form;
    constexpr size_t suffix_length = 5;
    const Form form = name.ends_with("-8bit") ? Form::shown : name.ends_with("-rgba") ? Form::rgba : Form::values;
    const std::string stem = form == Form::values ? name : name.substr(0, name.size() - suffix_length);
    const Layer layer = naming("layers", [&] { return parse_name<Layer>(stem); });
    if (layer == Layer::samples)
        throw rayscope::Error(
            "layers: only `rayscope render` has the layer samples; here every pixel gets `spp` of them");
    return {layer, form};
}

WorldLists::WorldLists(const Worlds& worlds, size_t count, const rayscope::Scene& scene)
    : count_(count), poses_(worlds.poses.size()) {
    const size_t instances = scene.instances.size(), materials = scene.materials.size();
    check_length("poses", worlds.poses.size(), count, instances, "instances");
    parallel_for_first_error(divide_up<size_t>(poses_.size(), 1024), [&](size_t chunk) {
        for (size_t i = 1024 * chunk; i < std::min(1024 * (chunk + 1), poses_.size()); ++i) {
            glm::dmat4 pose =
                naming_entry("poses", {i / instances, i % instances}, [&] { return from_matrix(worlds.poses[i]); });
            pose[3] -= glm::dvec4(scene.world_offset, 0);
            poses_[i] = pose;
        }
    });
    check_length("material_colors", worlds.material_colors.size(), count, materials, "materials");
    for (const Vector& color : worlds.material_colors) base_colors_.push_back(in_range("material_colors", color, 0, 1));
    convert_lights(worlds, scene);

    check_length("env_intensity", worlds.env_intensities.size(), count, 1, "environment");
    check_length("env_rotation", worlds.env_rotations.size(), count, 1, "environment");
    if (worlds.env_intensities.empty() && worlds.env_rotations.empty()) return;
    environments_.assign(count, {scene.environment.intensity, scene.environment.rotation});
    for (size_t i = 0; i < count; ++i) {
        if (!worlds.env_intensities.empty())
            environments_[i].x = in_range("env_intensity", worlds.env_intensities[i], 0, 1e12);
        if (!worlds.env_rotations.empty())
            environments_[i].y = in_range("env_rotation", worlds.env_rotations[i], -720, 720);
    }
}

void WorldLists::convert_lights(const Worlds& worlds, const rayscope::Scene& scene) {
    const size_t lights = scene.lights.size();
    check_length("light_intensities", worlds.light_intensities.size(), count_, lights, "lights");
    check_length("light_poses", worlds.light_poses.size(), count_, lights, "lights");
    for (size_t i = 0; i < std::max(worlds.light_intensities.size(), worlds.light_poses.size()); ++i) {
        rayscope::Light& light = lights_.emplace_back(scene.lights[i % lights]);
        if (!worlds.light_intensities.empty()) {
            light.intensity = in_range("light_intensities", worlds.light_intensities[i], 0, max_radiance);
            light.is_hidden = false;
        }
        if (worlds.light_poses.empty()) continue;
        naming_entry("light_poses", {i / lights, i % lights}, [&] {
            const glm::dmat4 pose = from_matrix(worlds.light_poses[i]);
            light.position = clamped_point(to_scene_space(pose[3], scene.world_offset), max_coordinate);
            light.direction = forward_of(pose);
            if (light.direction == vec3(0)) throw rayscope::Error("its Z axis is zero");
        });
    }
}

}  // namespace rayscope::api

#include "import/toml/scene_file.hpp"

#include "core/files.hpp"
#include "import/reader.hpp"
#include "import/staging.hpp"
#include "import/toml/sections.hpp"
#include "import/toml/table.hpp"
#include "scene/material.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
const TextFiles& embedded_scenes();
}

namespace rayscope::import {
namespace {

constexpr Range radiance{0, max_radiance};

void check_version(Table& root) {
    const auto value = root.find("version");
    if (!value) root.fail(fmt::format("must start with \"version = {}\"", scene_file_version));
    if (const int64_t version = value->integer({1, INT32_MAX}); version > scene_file_version) {
        value->fail(
            fmt::format("{} needs a newer rayscope: this one reads up to version {}", version, scene_file_version));
    }
}

void read_settings(Table& table, Settings& settings) {
    if (const auto size = table.find("size")) settings.size = size->vector<ivec2>({1, max_image_side});
    if (const auto samples = table.find("samples")) settings.samples = samples->integer({1, max_samples});
    if (const auto bounces = table.find("bounces")) settings.trace.bounces = bounces->integer({0, max_bounces});
    if (const auto seed = table.find("seed")) settings.trace.seed = seed->integer({0, UINT32_MAX});
    table.read_name("integrator", settings.trace.integrator);
    table.read_name("layer", settings.trace.layer);
    table.read_name("sampling", settings.trace.sampling);
    table.read("guiding", settings.trace.guiding);
    table.read("transparent_background", settings.trace.transparent_background);
    table.read("transparent_glass", settings.trace.transparent_glass);
    table.read_name("filter", settings.trace.filter);
    if (table.find("cull")) table.read("cull", settings.trace.cull.emplace());
    table.read("auto_exposure", settings.display.auto_exposure);
    table.read("exposure", settings.display.exposure, {-64, 64});
    table.read_name("tone_map", settings.display.tone_map);
}

void read_direction(Table& table, std::string_view key, vec3& direction) {
    table.read(key, direction);
    if (direction == vec3(0)) table.require(key).fail("must not be zero");
}

/// The keys that say where a light or a camera is. They are read after the objects, because `follow` refers to one, and
/// because the objects decide the world offset.
struct Location {
    std::optional<Value> follow, position, target;
};

Camera read_camera(Table& table, Location& location) {
    Camera camera;
    table.read("name", camera.name);
    if (!location.follow) {
        location.position = table.require("position");
        location.target = table.find("target");
        read_direction(table, "up", camera.up);
    }
    table.read("fov", camera.fov, {0.001, 179});
    table.read("orthographic_height", camera.orthographic_height, not_negative);
    table.read("aperture", camera.aperture, not_negative);
    table.read("focus_distance", camera.focus_distance, not_negative);
    table.read("near_distance", camera.near_distance, not_negative);
    table.read("aspect", camera.aspect, {0, max_image_side});
    return camera;
}

void read_path_key(Table& table, Location& location, CameraPath& path) {
    const Value time = table.require("time");
    const float seconds = time.number(not_negative);
    if (!path.empty() && seconds <= path.back().time) time.fail("must be later than that of the key before it");
    path.push_back({seconds, read_camera(table, location)});
}

/// A Mitsuba or pbrt file may turn its map or store it in another projection, so only that file gives the map.
FloatImage map_of_scene(const std::filesystem::path& file, const Source& source) {
    Scene other = load_model(file, {}, source.finder);
    if (auto* map = std::get_if<FloatImage>(&other.environment.source)) return std::move(*map);
    throw Error("{}: it has no environment map", file.string());
}

Fog read_fog(Table& table, glm::dvec3 world_offset) {
    Fog fog;
    if (const auto value = table.find("scattering")) fog.scattering = value->color(not_negative);
    if (const auto value = table.find("absorption")) fog.absorption = value->color(not_negative);
    table.read("asymmetry", fog.asymmetry, {-max_asymmetry, max_asymmetry});
    if (!table.find("low") && !table.find("high")) return fog;
    const auto corner = [&](std::string_view key) {
        return to_scene_space(table.require(key).vector<glm::dvec3>(), world_offset);
    };
    fog.box = Box{corner("low"), corner("high")};
    if (fog.box->empty()) table.require("high").fail("must not be below `low` on any axis");
    return fog;
}

Environment read_environment(Table& table, const Source& source, Scene& scene) {
    std::vector<std::string_view> types{"color", "sky", "image"};
    std::ranges::copy(names_of(Studio{}), std::back_inserter(types));
    Environment environment;
    const std::string_view type = types[table.require("type").choice(types)];
    if (type == "color") {
        environment.source = table.require("color").color(radiance);
    } else if (type == "sky") {
        Sky& sky = environment.source.emplace<Sky>();
        table.read("sun_elevation", sky.sun_elevation, {-90, 90});
        table.read("sun_azimuth", sky.sun_azimuth);
        table.read("haze", sky.haze, {0, 100});
        table.read("sun", sky.has_sun);
    } else if (const auto studio = from_name<Studio>(type)) {
        environment.source = *studio;
    } else {
        const Value image = table.require("file");
        environment.file = scene.files.emplace_back(image.file(source));
        image.with_line_in_errors([&] {
            environment.source = is_whole_scene(environment.file)
                                     ? map_of_scene(environment.file, source)
                                     : read_environment_map(environment.file, scene.warnings);
        });
    }
    table.read("intensity", environment.intensity, not_negative);
    table.read("rotation", environment.rotation);
    if (const auto backdrop = table.find("backdrop")) {
        environment.backdrop = backdrop->is_text() && backdrop->text() == "blur"
                                   ? Backdrop{Backdrop::Kind::blurred}
                                   : Backdrop{Backdrop::Kind::color, backdrop->color(radiance)};
    }
    return environment;
}

AreaLight read_area_light(Table& table, glm::dvec3 world_offset) {
    AreaLight light;
    table.read_name("shape", light.shape);
    const Value position = table.require("position");
    const auto target = table.find("target");
    light.position = to_scene_space(position.vector<glm::dvec3>(), world_offset);
    light.target = to_scene_space(target ? target->vector<glm::dvec3>() : glm::dvec3(0), world_offset);
    if (light.target == light.position) position.fail("must differ from the target");
    if (const auto size = table.find("size")) light.size = size->vector_or_number<vec2>(positive);
    if (const auto color = table.find("color")) light.radiance = color->color(radiance);
    light.radiance = glm::min(light.radiance * table.number("intensity", 1, not_negative), max_radiance);
    table.read("visible_to_camera", light.visible_to_camera);
    table.read("hidden", light.is_hidden);
    return light;
}

Light read_light(Table& table, Location& location) {
    const auto angle = [&](std::string_view key, float absent, double most) {
        const auto value = table.find(key);
        return value ? glm::radians(value->number({0, most})) : absent;
    };
    Light light{.type = static_cast<LightType>(table.require("type").choice(names_of(LightType{})))};
    if (const auto color = table.find("color")) light.intensity = color->color(radiance);
    light.intensity *= table.number("intensity", 1, not_negative);
    table.read("hidden", light.is_hidden);
    if (!location.follow && light.type != LightType::point) read_direction(table, "direction", light.direction);
    if (light.type == LightType::directional) {
        light.angular_radius = angle("angular_radius", light.angular_radius, 90);
    } else {
        if (!location.follow) location.position = table.require("position");
        table.read("range", light.range, {positive.min, infinity});
    }
    if (light.type == LightType::spot) {
        light.outer_angle = angle("outer_angle", light.outer_angle, 90);
        light.inner_angle = angle("inner_angle", light.inner_angle, 90);
        if (light.inner_angle > light.outer_angle) table.require("inner_angle").fail("must not exceed outer_angle");
    }
    return light;
}

template <class Item>
std::vector<Location> read_items(Table& root, std::string_view key, Item (*read)(Table&, Location&),
                                 std::vector<Item>& items) {
    std::vector<Location> locations;
    if (const auto section = root.find(key)) {
        section->read_tables([&](Table& table) {
            items.push_back(read(table, locations.emplace_back(Location{table.find("follow")})));
        });
    }
    return locations;
}

void read_position(const Location& location, glm::dvec3 world_offset, Light& light) {
    light.position = to_scene_space(location.position->vector<glm::dvec3>(), world_offset);
}

void read_position(const Location& location, glm::dvec3 world_offset, Camera& camera) {
    const auto point = [&](const std::optional<Value>& value) {
        return clamped_point(to_scene_space(value ? value->vector<glm::dvec3>() : glm::dvec3(0), world_offset),
                             max_coordinate);
    };
    camera.position = point(location.position);
    camera.target = point(location.target);
    if (camera.target == camera.position) location.position->fail("must differ from the target");
}

template <class Item>
void read_locations(const std::vector<Location>& locations, const SceneFile& file, std::vector<Item>& items) {
    for (size_t i = 0; i < locations.size(); ++i) {
        const Location& location = locations[i];
        if (location.follow) location.follow->read_table([&](Table& table) { read_follow(table, file, items[i]); });
        if (location.position) read_position(location, file.scene.world_offset, items[i]);
    }
}

void read_root(Table& root, const Source& source, std::optional<glm::dvec3> world_offset, SceneFile& file) {
    Scene& scene = file.scene;
    check_version(root);
    if (const auto section = root.find("render")) {
        section->read_table([&](Table& table) { read_settings(table, scene.settings); });
    }
    std::vector<Location> camera_locations = read_items(root, "camera", read_camera, scene.cameras), key_locations;
    if (const auto section = root.find("path")) {
        section->read_tables([&](Table& table) { read_path_key(table, key_locations.emplace_back(), scene.path); });
    }
    if (scene.cameras.empty() && !scene.path.empty()) {
        scene.cameras.push_back(scene.path.front().camera);
        camera_locations.push_back(key_locations.front());
    }
    if (const auto section = root.find("environment")) {
        section->read_table([&](Table& table) { scene.environment = read_environment(table, source, scene); });
    }
    const std::vector<Location> light_locations = read_items(root, "light", read_light, scene.lights);
    const auto materials = root.find("material"), objects = root.find("object"), overrides = root.find("override");
    const auto area_lights = root.find("area_light"), fog = root.find("fog");
    // This comes before the objects are read. If the `material` section is misspelt, they would report only that their
    // materials are missing.
    root.refuse_unread_keys();
    if (materials) read_materials(*materials, source, file);
    if (objects) read_objects(*objects, source, world_offset, file);
    if (overrides) overrides->read_tables([&](Table& table) { read_override(table, source, file); });
    read_locations(camera_locations, file, scene.cameras);
    read_locations(light_locations, file, scene.lights);
    for (size_t i = 0; i < key_locations.size(); ++i) {
        read_position(key_locations[i], scene.world_offset, scene.path[i].camera);
    }
    if (area_lights) {
        area_lights->read_tables(
            [&](Table& table) { scene.area_lights.push_back(read_area_light(table, scene.world_offset)); });
    }
    if (fog) fog->read_table([&](Table& table) { scene.fog = read_fog(table, scene.world_offset); });
    hide_from_camera(file);
    apply_moves(file);
}

}  // namespace

SceneFile read_scene_file(const Source& source, std::optional<glm::dvec3> world_offset) {
    const toml::table document = parse_toml(source.bytes);
    SceneFile file;
    Value(document, "").read_table([&](Table& root) { read_root(root, source, world_offset, file); });
    return file;
}

Scene load_scene_file(const Source& source, std::optional<glm::dvec3> world_offset) {
    Scene scene = read_and_postprocess(source.path, [&] { return read_scene_file(source, world_offset).scene; });
    add_area_light_surfaces(scene);
    return scene;
}

Source default_scene_source() {
    const auto& [name, text] = *embedded_scenes().begin();
    return {name, text};
}

}  // namespace rayscope::import

// Reads the scene files of Mitsuba 0.5 to 3.

#include <glm/gtx/transform.hpp>

#include "core/files.hpp"
#include "import/mitsuba/plugins.hpp"
#include "import/text.hpp"
#include "scene/transforms.hpp"

namespace rayscope::import::mitsuba {
namespace {

/// Paths of unlimited depth get this many bounces.
constexpr int unlimited_bounces = 64;

/// The vertical field of view of a sensor whose picture has this ratio of width to height.
float fov_of(const Plugin& sensor, float aspect) {
    const Parameters& given = sensor.parameters;
    const float diagonal = std::hypot(aspect, 1.0f);
    if (!given.find("fov")) {
        const std::string length = given.text("focal_length", "50mm");
        const auto millimetres = parse_number(length.substr(0, length.find("mm")));
        if (!millimetres) sensor.place.fail("a focal length needs the form \"50mm\"");
        return vertical_fov(glm::degrees(2 * std::atan(std::hypot(18.0f, 12.0f) / *millimetres)), diagonal);
    }
    const std::map<std::string, float> spans{{"x", aspect},
                                             {"y", 1},
                                             {"diagonal", diagonal},
                                             {"smaller", std::min(aspect, 1.0f)},
                                             {"larger", std::max(aspect, 1.0f)}};
    const auto span = spans.find(lower_case(given.text("fov_axis", "x")));
    if (span == spans.end()) sensor.place.fail("\"fov_axis\" must be x, y, diagonal, smaller or larger");
    return vertical_fov(given.number("fov", 0), span->second);
}

class SceneTranslator {
public:
    explicit SceneTranslator(const Source& source)
        : translation_(source), root_(parse_plugins(translation_)), bsdfs_(translation_, root_.is_old) {}

    Scene translate() {
        scene_.settings.trace.filter = PixelFilter::gaussian;
        scene_.settings.trace.bounces = unlimited_bounces;
        // What a shape's media mean depends on the camera's.
        std::ranges::stable_partition(root_.children, [](const auto& child) { return child.plugin->kind != "shape"; });
        for (const auto& [name, plugin] : root_.children)
            plugin->place.in_errors([&, &own = *plugin] { add_plugin(own); });
        return translation_.finish();
    }

private:
    void add_plugin(const Plugin& plugin) {
        static constexpr std::string_view only_declared[] = {"bsdf",   "texture", "medium",
                                                             "volume", "phase",   "subsurface"};
        if (plugin.kind == "shape") return add_shape(plugin, std::nullopt);
        if (plugin.kind == "emitter") return add_emitter(plugin);
        if (plugin.kind == "sensor") return add_sensor(plugin);
        if (plugin.kind == "integrator") return set_integrator(plugin);
        if (!find_name(only_declared, plugin.kind)) translation_.leave_out("element", plugin.kind);
    }

    void set_integrator(const Plugin& integrator) {
        static constexpr std::string_view path_tracers[] = {"path",   "volpath", "volpathmis", "volpath_simple",
                                                            "direct", "prb",     "prbvolpath"};
        translation_.warn_unless_path_tracer(integrator.type, path_tracers);
        if (const Plugin* nested = integrator.of_kind("integrator")) return set_integrator(*nested);
        // Mitsuba counts the segments of a path.
        const int depth =
            integrator.parameters.integer("max_depth", integrator.type == "direct" ? 2 : -1, -1, INT32_MAX);
        scene_.settings.trace.bounces = depth < 0 ? unlimited_bounces : std::clamp(depth - 1, 0, max_bounces);
        if (depth < 0 || depth > max_bounces + 1)
            warn(scene_, "paths end after {} bounces", scene_.settings.trace.bounces);
        if (integrator.parameters.flag("hide_emitters", false)) translation_.leave_out("parameter", "hide_emitters");
    }

    ivec2 read_film(const Plugin* film, bool sets_settings) {
        ivec2 size(768, 576);
        if (film)
            size = {film->parameters.integer("width", size.x, 1, max_image_side),
                    film->parameters.integer("height", size.y, 1, max_image_side)};
        if (sets_settings) scene_.settings.size = size;
        if (!film || !sets_settings) return size;
        if (const Plugin* filter = film->of_kind("rfilter")) translation_.set_pixel_filter(filter->type);
        scene_.settings.display.exposure = std::clamp(film->parameters.number("exposure", 0), -64.0f, 64.0f);
        if (film->parameters.find("crop_width")) warn(scene_, "the film's crop window is left out");
        return size;
    }

    void add_sensor(const Plugin& sensor) {
        const Parameters& given = sensor.parameters;
        const bool is_first = scene_.cameras.empty();
        const vec2 size = read_film(sensor.of_kind("film"), is_first);
        if (const Plugin* sampler = sensor.of_kind("sampler"); sampler && is_first)
            scene_.settings.samples = sampler->parameters.integer("sample_count", 4, 1, max_samples);
        if (const Plugin* medium = sensor.of_kind("medium"); medium && is_first)
            translation_.around_camera = medium_of(medium);
        const mat4 to_world = sensor.transform();
        Camera& camera = translation_.add_camera(to_world, -1);
        camera.name = sensor.id;
        camera.near_distance =
            std::clamp(given.number("near_clip", 0.01f) * glm::length(to_world[2]), 0.0f, max_coordinate);
        if (sensor.type == "orthographic") {
            camera.orthographic_height = 2 * glm::length(to_world[1]) * size.y / size.x;
        } else {
            if (sensor.type != "perspective" && sensor.type != "thinlens")
                translation_.approximate("sensor", sensor.type, "a perspective camera");
            camera.fov = fov_of(sensor, size.x / size.y);
            camera.aperture = std::max(given.number("aperture_radius", 0), 0.0f);
            camera.focus_distance = std::max(given.number("focus_distance", 0), 0.0f);
        }
        given.ignore({"far_clip", "shutter_open", "shutter_close", "fov_axis"});
        sensor.warn_of_unused(scene_);
    }

    /// The sun's irradiance and the sky's scale are fitted to pictures of Mitsuba 3's "sunsky".
    void add_daylight(const Plugin& emitter) {
        const Parameters& given = emitter.parameters;
        translation_.approximate("emitter", emitter.type, "rayscope's own sky and sun, with +Y up");
        const vec3 to_sun =
            unit_or_zero(mat3(emitter.transform()) *
                         given.vector("sun_direction", root_.is_old ? vec3(0.5f, 0.7f, 0.5f) : vec3(0.5f, 0.5f, 0.7f)));
        if (!given.find("sun_direction")) warn(scene_, "the sun's place by the time of day is left out");
        const float turbidity = std::clamp(given.number("turbidity", 3), 1.0f, 10.0f), scale = given.number("scale", 1);
        if (emitter.type != "sun") {
            constexpr float to_mitsuba_scale = 0.46f;
            translation_.set_environment(Sky{glm::degrees(std::asin(to_sun.y)),
                                             glm::degrees(std::atan2(to_sun.x, to_sun.z)), (turbidity - 1) / 2, false},
                                         to_mitsuba_scale * scale * given.number("sky_scale", 1));
        }
        if (emitter.type != "sky" && to_sun.y > 0) {
            constexpr vec3 above_the_air(1.663f, 1.515f, 1.42f), optical_depth(0.09f, 0.163f, 0.333f);
            const vec3 sunlight =
                above_the_air * glm::exp(-optical_depth * (0.4f + 0.2f * turbidity) / std::max(to_sun.y, 0.03f));
            const float degrees = given.number("sun_aperture", 0.536f) / 2 * given.number("sun_radius_scale", 1);
            translation_.add_distant_light(-to_sun, scale * given.number("sun_scale", 1) * sunlight,
                                           glm::radians(std::clamp(degrees, 0.0f, 90.0f)));
        }
        given.ignore_all();
    }

    void add_emitter(const Plugin& emitter) {
        const Parameters& given = emitter.parameters;
        const std::string& type = emitter.type;
        const mat4 to_world = emitter.transform();
        const auto light = [&](const char* name) { return bsdfs_.color_of(emitter, name, vec3(1), true); };
        if (type == "sunsky" || type == "sky" || type == "sun") return add_daylight(emitter);
        if (type == "constant") {
            translation_.set_environment(light("radiance"));
        } else if (type == "envmap") {
            translation_.set_environment_map(
                emitter.require("filename"), vec3(given.number("scale", 1)), to_world, true, [](vec3 direction) {
                    return vec2(glm::fract(std::atan2(direction.x, -direction.z) / (2 * pi)),
                                std::acos(std::clamp(direction.y, -1.0f, 1.0f)) / pi);
                });
        } else if (type == "point") {
            translation_.add_point_light(given.vector("position", to_world[3]), light("intensity"));
        } else if (type == "directional") {
            translation_.add_distant_light(given.vector("direction", to_world[2]), light("irradiance"));
        } else if (type == "spot") {
            if (emitter.of_kind("texture")) translation_.leave_out("texture of the emitter", type);
            const float cutoff = given.number("cutoff_angle", 20);
            translation_.add_spot_light(to_world[3], to_world[2], light("intensity"),
                                        given.number("beam_width", 0.75f * cutoff), cutoff);
        } else {
            return translation_.leave_out("emitter", type);
        }
        given.ignore({"sampling_weight", "mis_compensation", "cache"});
        emitter.warn_of_unused(scene_);
    }

    void read_grid(const Plugin& volume, Medium& medium) {
        const Parameter& file = volume.require("filename");
        file.place.in_errors([&] {
            const std::filesystem::path path =
                scene_.files.emplace_back(find_referenced(translation_.source, file.text()));
            const std::string bytes = read_file(path);
            with_file_in_errors(path, [&] {
                auto [grid, box] = read_vol(bytes);
                medium.grid = std::make_shared<const Grid>(std::move(grid));
                medium.grid_to_world = volume.transform();
                if (volume.parameters.flag("use_grid_bbox", root_.is_old))
                    medium.grid_to_world *= compose(box.min, mat3(1), box.size());
            });
        });
    }

    const Medium* medium_of(const Plugin* plugin) {
        if (!plugin) return nullptr;
        const auto [entry, is_new] = media_.try_emplace(plugin);
        Medium& medium = entry->second;
        if (!is_new) return &medium;
        const Parameters& given = plugin->parameters;
        const Plugin* density = plugin->named(root_.is_old ? "density" : "sigma_t");
        const bool has_grid = density && density->type == "gridvolume";
        if (has_grid) read_grid(*density, medium);
        const vec3 extinction =
            has_grid ? vec3(1) : bsdfs_.color_of(*plugin, density && root_.is_old ? "density" : "sigma_t", vec3(1));
        const vec3 albedo = bsdfs_.color_of(*plugin, "albedo", vec3(0.75f));
        const float scale = given.number("scale", 1);
        medium.scattering = scale * bsdfs_.color_of(*plugin, "sigma_s", albedo * extinction);
        medium.absorption = scale * bsdfs_.color_of(*plugin, "sigma_a", (1.0f - albedo) * extinction);
        medium.asymmetry = given.number("g", 0);
        if (const Plugin* phase = plugin->of_kind("phase"); phase && phase->type == "hg") {
            medium.asymmetry = phase->parameters.number("g", 0.8f);
        } else if (phase && phase->type != "isotropic") {
            translation_.approximate("phase function", phase->type, "an isotropic one");
        }
        given.ignore({"sample_emitters", "has_spectral_extinction", "method", "strategy"});
        plugin->warn_of_unused(scene_);
        return &medium;
    }

    Shape mesh_of(const Plugin& plugin, bool is_mirrored) {
        const Parameters& given = plugin.parameters;
        const Parameter& file = plugin.require("filename");
        Shape shape;
        if (plugin.type == "serialized") {
            const std::filesystem::path path =
                scene_.files.emplace_back(find_referenced(translation_.source, file.text()));
            std::shared_ptr<const std::string>& bytes = serialized_[path];
            if (!bytes) bytes = std::make_shared<const std::string>(read_file(path));
            const int index = given.integer("shape_index", 0, 0, INT32_MAX);
            shape = {fmt::format("{} of {}", index, path.string()), [=, all = bytes] {
                         Geometry geometry;
                         with_file_in_errors(path, [&] { geometry = read_serialized(*all, index); });
                         return geometry;
                     }};
        } else {
            shape = mesh_file(translation_.source, file, scene_);
            if (!given.flag("flip_tex_coords", plugin.type == "obj"))
                shape = std::move(shape).then("V as it is", flip_vs);
        }
        const bool is_flat = given.flag("face_normals", false);
        return std::move(shape).then(fmt::format("{} {}", is_flat, is_mirrored), [=](Geometry& geometry) {
            if (is_flat) geometry.normals.clear();
            if (!geometry.normals.empty()) return wind_by_normals(geometry);
            // Mitsuba finds the missing normals after it has transformed the mesh.
            if (is_mirrored) turn_inside_out(geometry);
            if (!is_flat) add_vertex_normals(geometry);
        });
    }

    /// Adds to `transform` what makes the unit shape into this one.
    std::optional<Shape> shape_of(const Plugin& plugin, mat4& transform) {
        const Parameters& given = plugin.parameters;
        const std::string& type = plugin.type;
        if (type == "obj" || type == "ply" || type == "serialized")
            return mesh_of(plugin, glm::determinant(mat3(transform)) < 0);
        if (type == "rectangle") return unit_square();
        if (type == "cube") return unit_cube();
        if (type == "disk") {
            return unit_disc().then("U outwards", [](Geometry& geometry) {
                for (vec2& uv : geometry.uvs[0]) std::swap(uv.x, uv.y);
            });
        }
        const float radius = given.number("radius", 1);
        if (type == "sphere") {
            transform *= compose(given.vector("center", vec3(0)), mat3(1), vec3(radius));
            return unit_sphere();
        }
        if (type != "cylinder") return std::nullopt;
        const vec3 start = given.vector("p0", vec3(0)), end = given.vector("p1", {0, 0, 1});
        const vec3 up = start.x == end.x && start.z == end.z ? vec3(0, 0, 1) : vec3(0, 1, 0);
        transform *= mat4(looking_at(start, end, up)) * glm::scale(vec3(radius, radius, glm::distance(start, end)));
        return unit_cylinder();
    }

    Material material_of(const Plugin& shape) {
        const Plugin *bsdf = shape.of_kind("bsdf"), *emitter = shape.of_kind("emitter");
        Material material = bsdf ? bsdfs_.material_of(*bsdf) : translation_.surfaces.diffuse(emitter ? 0 : 0.5f);
        if (!bsdf) material.name = "default";
        if (shape.all_of_kind("bsdf").size() > 1) warn(scene_, "all but the first of a shape's materials are left out");
        if (!bsdf && !emitter && root_.is_old && shape.of_kind("medium")) material.volume = true;
        if (const Plugin* below = shape.of_kind("subsurface")) translation_.leave_out("subsurface model", below->type);
        if (!emitter) return material;
        if (emitter->type != "area") translation_.approximate("emitter", emitter->type, "an area light");
        const Paint radiance = bsdfs_.paint_of(*emitter, "radiance", 1, true);
        translation_.surfaces.paint(material, TextureSlot::emission,
                                    translation_.surfaces.product(radiance, emitter->parameters.number("scale", 1)));
        emitter->parameters.ignore({"sampling_weight"});
        emitter->warn_of_unused(scene_);
        return material;
    }

    uint32_t group_of(const Plugin& group) {
        const auto [entry, is_new] = groups_.try_emplace(&group);
        if (!is_new) return entry->second;
        entry->second = translation_.add_group(group.id);
        for (const Plugin* shape : group.all_of_kind("shape"))
            shape->place.in_errors([&] { add_shape(*shape, entry->second); });
        return entry->second;
    }

    void add_shape(const Plugin& plugin, std::optional<uint32_t> group) {
        mat4 transform = plugin.transform();
        if (plugin.type == "shapegroup" || plugin.type == "instance") {
            if (group) plugin.place.fail("a shapegroup cannot hold another one, or an instance");
            if (plugin.type == "shapegroup") return;
            const Plugin* placed = plugin.of_kind("shape");
            if (!placed || placed->type != "shapegroup")
                plugin.place.fail("an instance needs a reference to a shapegroup");
            return translation_.add_instance(group_of(*placed), transform);
        }
        std::optional<Shape> shape = shape_of(plugin, transform);
        if (!shape) return translation_.leave_out("shape", plugin.type);
        if (plugin.parameters.flag("flip_normals", false))
            shape = std::move(*shape).then("inside out", turn_inside_out);
        translation_.add_shape(std::move(*shape), plugin.place, transform, material_of(plugin),
                               medium_of(plugin.named("interior")), medium_of(plugin.named("exterior")), group);
        plugin.warn_of_unused(scene_);
    }

    Translation translation_;
    Scene& scene_ = translation_.scene;
    SceneElement root_;
    Bsdfs bsdfs_;
    std::map<const Plugin*, Medium> media_;
    std::map<const Plugin*, uint32_t> groups_;
    std::map<std::filesystem::path, std::shared_ptr<const std::string>> serialized_;
};

}  // namespace
}  // namespace rayscope::import::mitsuba

rayscope::Scene rayscope::import::read_mitsuba(const Source& source, const LoadOptions&) {
    return mitsuba::SceneTranslator(source).translate();
}

// Reads the scene files of pbrt-v4.

#include <glm/gtc/type_ptr.hpp>
#include <glm/gtx/transform.hpp>

#include <deque>

#include "core/files.hpp"
#include "import/limits.hpp"
#include "import/pbrt/statements.hpp"
#include "import/text.hpp"
#include "import/volumes.hpp"

namespace rayscope::import::pbrt {
namespace {

/// The equal-area map from the sphere to the unit square (Clarberg 2008), in which pbrt stores an environment.
vec2 on_equal_area_square(vec3 direction) {
    const float radius = std::sqrt(std::max(1 - std::abs(direction.z), 0.0f));
    const float along = radius * std::atan2(std::abs(direction.y), std::abs(direction.x)) * (2 / pi);
    const vec2 point = direction.z < 0 ? vec2(1 - along, 1 - radius + along) : vec2(radius - along, along);
    return 0.5f + 0.5f * vec2(std::copysign(point.x, direction.x), std::copysign(point.y, direction.y));
}

/// Returns nothing for a statement that does not multiply the current transform.
std::optional<glm::dmat4> step_of(const Statement& statement) {
    const auto vector = [&](size_t first) { return glm::make_vec3(&statement.numbers[first]); };
    if (statement.keyword == "Translate") return glm::translate(vector(0));
    if (statement.keyword == "Scale") return glm::scale(vector(0));
    if (statement.keyword == "Rotate") return rotation_about(vector(1), statement.numbers[0]);
    if (statement.keyword == "LookAt") return glm::inverse(looking_at(vector(0), vector(3), vector(6)));
    if (statement.keyword == "ConcatTransform" || statement.keyword == "Transform")
        return glm::make_mat4(statement.numbers.data());
    return std::nullopt;
}

/// What AttributeBegin saves.
struct Attributes {
    glm::dmat4 transform{1};
    bool moves_start =
        true;  ///< whether transforms apply to the start of the exposure, which is the time that is shown
    bool is_reversed = false;
    size_t material = 0;  ///< the number of the statement that chose it
    std::optional<Paint> emission;
    bool emits_backwards = false;
    std::string inside, outside;
    std::optional<uint32_t> object;
};

class SceneTranslator {
public:
    explicit SceneTranslator(const Source& source) : translation_(source) {}

    Scene translate() {
        scene_.settings = {
            .size = ivec2(1280, 720), .samples = 16, .trace = {.bounces = 5, .filter = PixelFilter::gaussian}};
        read(translation_.source.bytes, {nullptr, 1});
        if (!saved_.empty()) saved_.back().second.fail("this block has no end; the file may be cut short");
        if (camera_) camera_->place.in_errors([&] { finish_camera(); });
        const std::vector<Material> materials = translate_materials();
        for (PendingShape& shape : shapes_)
            shape.place.in_errors([&] { add_shape(shape, materials[shape.attributes.material]); });
        for (const PendingInstance& placed : instances_) {
            const auto object = objects_.find(placed.name);
            if (object == objects_.end()) placed.place.fail("no object is called \"{}\"", printable(placed.name));
            translation_.add_instance(object->second, placed.transform);
        }
        return translation_.finish();
    }

private:
    struct PendingInstance {
        std::string name;
        mat4 transform;
        FileLocation place;
    };

    /// Shapes and materials wait for the end of the file, because they may use names that are defined after them.
    struct PendingShape {
        Shape shape;
        Attributes attributes;
        Paint alpha;
        FileLocation place;
    };

    std::vector<Material> translate_materials() {
        for (const Statement& named : named_materials_) named.place.in_errors([&] { materials_.add_named(named); });
        std::vector<Material> materials;
        for (const Statement& chosen : chosen_materials_) {
            chosen.place.in_errors([&] {
                const std::string& text = chosen.texts[0];
                materials.push_back(chosen.keyword == "Material" ? materials_.translate(text, chosen)
                                                                 : materials_.named(text));
            });
        }
        return materials;
    }

    /// A name is chosen again for most shapes, so each is kept only once.
    void choose_material(const Statement& statement) {
        now_.material = chosen_materials_.size();
        if (statement.keyword == "NamedMaterial") {
            const auto [entry, is_new] = chosen_names_.try_emplace(statement.texts[0], now_.material);
            now_.material = entry->second;
            if (!is_new) return;
        }
        check_limit(chosen_materials_.size() + 1, max_materials, "materials");
        chosen_materials_.push_back(statement);
    }

    void read(std::string_view text, const FileLocation& file) {
        parse_statements(text, file, [this](const Statement& statement) {
            if (!change_transform(statement) && !change_attributes(statement) && !add_to_world(statement))
                set_option(statement);
        });
    }

    bool change_transform(const Statement& statement) {
        const std::string& keyword = statement.keyword;
        if (const auto step = step_of(statement)) {
            if (now_.moves_start) now_.transform = (keyword == "Transform" ? glm::dmat4(1) : now_.transform) * *step;
        } else if (keyword == "Identity" || keyword == "WorldBegin") {
            now_.transform = glm::dmat4(1);
        } else if (keyword == "CoordinateSystem") {
            systems_[statement.texts[0]] = now_.transform;
        } else if (keyword == "CoordSysTransform") {
            const auto system = systems_.find(statement.texts[0]);
            if (system == systems_.end())
                throw Error("no coordinate system is called \"{}\"", printable(statement.texts[0]));
            now_.transform = system->second;
        } else if (keyword == "ActiveTransform") {
            now_.moves_start = statement.texts[0] != "EndTime";
            if (!now_.moves_start) warn(scene_, "motion during the exposure is left out");
        } else {
            return false;
        }
        return true;
    }

    bool change_attributes(const Statement& statement) {
        const std::string& keyword = statement.keyword;
        if (keyword == "AttributeBegin" || keyword == "TransformBegin" || keyword == "ObjectBegin") {
            check_limit(saved_.size() + 1, max_nesting, "nested blocks");
            saved_.emplace_back(now_, statement.place);
            if (keyword == "ObjectBegin")
                now_.object = objects_[statement.texts[0]] = translation_.add_group(statement.texts[0]);
        } else if (keyword == "AttributeEnd" || keyword == "TransformEnd" || keyword == "ObjectEnd") {
            if (saved_.empty()) throw Error("{} ends no block", keyword);
            if (keyword != "TransformEnd") now_ = saved_.back().first;
            now_.transform = saved_.back().first.transform;
            saved_.pop_back();
        } else if (keyword == "ReverseOrientation") {
            now_.is_reversed ^= true;
        } else if (keyword == "Material" || keyword == "NamedMaterial") {
            choose_material(statement);
        } else if (keyword == "MediumInterface") {
            now_.inside = statement.texts.front();
            now_.outside = statement.texts.back();
        } else if (keyword == "AreaLightSource") {
            const Parameter* image = statement.parameters.find("filename");
            now_.emission = translation_.surfaces.product(image ? translation_.surfaces.bitmap(*image) : Paint(),
                                                          materials_.light_of(statement.parameters, "L"));
            now_.emits_backwards = statement.parameters.flag("twosided", false);
            statement.warn_of_unused(scene_, "area light", statement.texts[0]);
        } else {
            return false;
        }
        return true;
    }

    bool add_to_world(const Statement& statement) {
        const std::string& keyword = statement.keyword;
        if (keyword == "Shape") {
            read_shape(statement);
        } else if (keyword == "LightSource") {
            add_light(statement);
        } else if (keyword == "Texture") {
            materials_.add_texture(statement);
        } else if (keyword == "MakeNamedMaterial") {
            check_limit(named_materials_.size() + 1, max_materials, "materials");
            named_materials_.push_back(statement);
        } else if (keyword == "MakeNamedMedium") {
            media_[statement.texts[0]] = translate_medium(statement);
        } else if (keyword == "ObjectInstance") {
            if (now_.object) throw Error("an object cannot hold an instance");
            check_limit(instances_.size() + 1, max_instances, "instances");
            instances_.push_back({statement.texts[0], now_.transform, statement.place});
        } else if (keyword == "Include" || keyword == "Import") {
            translation_.includes.read(statement.texts[0], statement.place, scene_,
                                       std::bind_front(&SceneTranslator::read, this));
        } else {
            return false;
        }
        return true;
    }

    void set_option(const Statement& statement) {
        static constexpr std::string_view path_tracers[] = {"path", "volpath", "simplepath", "simplevolpath",
                                                            "randomwalk"};
        const std::string& keyword = statement.keyword;
        const Parameters& given = statement.parameters;
        Settings& settings = scene_.settings;
        if (keyword == "Camera") {
            camera_ = statement;
            systems_["camera"] = glm::inverse(now_.transform);
            camera_medium_ = now_.outside;
        } else if (keyword == "Film") {
            settings.size = {given.integer("xresolution", 1280, 1, max_image_side),
                             given.integer("yresolution", 720, 1, max_image_side)};
            settings.display.exposure = std::log2(std::clamp(given.number("iso", 100) / 100, 1e-9f, 1e9f));
            if (settings.display.exposure != 0)
                warn(scene_, "the film's \"iso\" is approximated by the exposure, which EXR and PFM files do not get");
            given.ignore({"filename", "savefp16", "diagonal"});
            statement.warn_of_unused(scene_, "film", statement.texts[0]);
        } else if (keyword == "Sampler") {
            settings.samples = given.integer("pixelsamples", 16, 1, max_samples);
        } else if (keyword == "PixelFilter") {
            translation_.set_pixel_filter(statement.texts[0]);
        } else if (keyword == "Integrator") {
            translation_.warn_unless_path_tracer(statement.texts[0], path_tracers);
            const int depth = given.integer("maxdepth", 5, 0, INT32_MAX);
            settings.trace.bounces = std::min(depth, max_bounces);
            if (depth > max_bounces) warn(scene_, "paths end after {} bounces", max_bounces);
        } else if (keyword == "WorldEnd") {
            warn(scene_, "this file is for an earlier pbrt than version 4; \"pbrt --upgrade\" converts it");
        } else if (keyword == "Attribute" || (keyword == "ColorSpace" && statement.texts[0] != "srgb")) {
            translation_.leave_out("statement", keyword);
        }
    }

    /// The film may come after the camera.
    void finish_camera() {
        const Parameters& given = camera_->parameters;
        const std::string& type = camera_->texts[0];
        Camera& camera = translation_.add_camera(systems_["camera"], 1);
        // The field of view is that of the screen window from -1 to 1, which by default is the picture's shorter side.
        float half_height = std::max(static_cast<float>(scene_.settings.size->y) / scene_.settings.size->x, 1.0f);
        if (const Parameter* window = given.find("screenwindow")) {
            const auto edges = window->exactly(4);
            half_height = std::abs(edges[3] - edges[2]) / 2;
            if (edges[0] != -edges[1] || edges[2] != -edges[3])
                translation_.approximate("parameter", "screenwindow", "a centred one");
        }
        if (type == "orthographic") camera.orthographic_height = 2 * half_height * glm::length(systems_["camera"][1]);
        if (type != "orthographic" && type != "perspective")
            translation_.approximate("camera", type, "a perspective one");
        camera.fov = vertical_fov(given.number("fov", 90), 1 / half_height);
        camera.aperture = std::max(given.number("lensradius", 0), 0.0f);
        camera.focus_distance = std::max(given.number("focaldistance", camera.aperture > 0 ? 1e6f : 0), 0.0f);
        if (given.number("shutterclose", 1) - given.number("shutteropen", 0) != 1)
            translation_.leave_out("parameter", "shutterclose");
        camera_->warn_of_unused(scene_, "camera", type);
        translation_.around_camera = medium_named(camera_medium_);
    }

    void add_light(const Statement& statement) {
        const Parameters& given = statement.parameters;
        const std::string& type = statement.texts[0];
        const mat4 to_world = now_.transform;
        const vec3 from = transform_point(to_world, given.vector("from", vec3(0)));
        const vec3 direction = transform_point(to_world, given.vector("to", {0, 0, 1})) - from;
        const vec3 light = materials_.light_of(given, type == "infinite" || type == "distant" ? "L" : "I");
        if (const Parameter* file = type == "infinite" ? given.find("filename") : nullptr) {
            translation_.set_environment_map(*file, light, to_world, false, on_equal_area_square);
        } else if (type == "infinite") {
            translation_.set_environment(light * given.number("illuminance", pi) / pi);
        } else if (type == "distant") {
            translation_.add_distant_light(direction, light * given.number("illuminance", 1));
        } else if (type == "spot") {
            const float angle = given.number("coneangle", 30);
            translation_.add_spot_light(from, direction, light, angle - given.number("conedeltaangle", 5), angle);
        } else {
            if (type != "point") translation_.approximate("light", type, "a point light");
            translation_.add_point_light(from, light * given.number("power", 4 * pi) / (4 * pi));
        }
        statement.warn_of_unused(scene_, "light", type);
    }

    Medium translate_medium(const Statement& statement) {
        const Parameters& given = statement.parameters;
        const std::string type = statement.require("type").text();
        if (type != "homogeneous" && type != "uniformgrid" && type != "nanovdb") {
            translation_.leave_out("medium", type);
            return {};
        }
        const float scale = given.number("scale", 1);
        Medium medium{.scattering = scale * materials_.color_of(given, "sigma_s", vec3(1)),
                      .absorption = scale * materials_.color_of(given, "sigma_a", vec3(1)),
                      .asymmetry = given.number("g", 0),
                      .grid_to_world = now_.transform};
        if (type == "uniformgrid") {
            const auto side = [&](const char* name) { return given.integer(name, 1, 1, 1 << 15); };
            const std::vector<double>& values = statement.require("density").numbers;
            medium.grid = std::make_shared<const Grid>(Grid::filling_unit_cube(
                {side("nx"), side("ny"), side("nz")}, std::vector<float>(values.begin(), values.end())));
            const vec3 low = given.vector("p0", vec3(0));
            medium.grid_to_world *= glm::translate(low) * glm::scale(given.vector("p1", vec3(1)) - low);
            if (given.find("Le")) medium.emission = medium.absorption * materials_.light_of(given, "Le") / scale;
        } else if (type == "nanovdb") {
            const std::filesystem::path path =
                scene_.files.emplace_back(find_referenced(translation_.source, statement.require("filename").text()));
            const Source file{path, read_file(path)};
            VdbGrids grids;
            with_file_in_errors(path, [&] { grids = read_vdb_grids(file); });
            if (grids.emission) warn(scene_, "the glow of a medium's temperature grid is left out");
            if (!grids.density) return {};
            medium.grid = grids.density;
        }
        statement.warn_of_unused(scene_, "medium", type);
        return medium;
    }

    const Medium* medium_named(const std::string& name) const {
        if (name.empty()) return nullptr;
        const auto found = media_.find(name);
        if (found == media_.end()) throw Error("no medium is called \"{}\"", printable(name));
        return &found->second;
    }

    void read_shape(const Statement& statement) {
        mat4 transform = now_.transform;
        std::optional<Shape> shape = shape_of(statement, translation_, transform);
        if (!shape) return translation_.leave_out("shape", statement.texts[0]);
        if (now_.is_reversed) shape = std::move(*shape).then("inside out", turn_inside_out);
        check_limit(shapes_.size() + 1, max_instances, "shapes");
        shapes_.push_back(
            {std::move(*shape), now_, materials_.paint_of(statement.parameters, "alpha", 1), statement.place});
        shapes_.back().attributes.transform = transform;
        statement.warn_of_unused(scene_, "shape", statement.texts[0]);
    }

    void add_shape(PendingShape& shape, Material material) {
        const Attributes& own = shape.attributes;
        if (own.emission && !shape.alpha.texture && shape.alpha.factor == vec3(0)) {
            warn(scene_, "an invisible area light is approximated by one that only the camera does not see");
            material.hidden_from_camera = true;
        } else {
            translation_.surfaces.mask(material, shape.alpha);
        }
        if (own.emission) translation_.surfaces.paint(material, TextureSlot::emission, *own.emission);
        material.double_sided = own.emission && own.emits_backwards;
        translation_.add_shape(std::move(shape.shape), shape.place, own.transform, material, medium_named(own.inside),
                               medium_named(own.outside), own.object);
    }

    Translation translation_;
    Scene& scene_ = translation_.scene;
    Materials materials_{translation_};
    Attributes now_;
    std::vector<std::pair<Attributes, FileLocation>> saved_;
    std::map<std::string, glm::dmat4> systems_{{"world", glm::dmat4(1)}};
    std::map<std::string, Medium> media_;
    std::map<std::string, uint32_t> objects_;
    std::deque<PendingInstance> instances_;
    std::deque<PendingShape> shapes_;
    std::deque<Statement> named_materials_, chosen_materials_{Statement{.keyword = "Material", .texts = {"diffuse"}}};
    std::map<std::string, size_t> chosen_names_;
    std::optional<Statement> camera_;
    std::string camera_medium_;
};

}  // namespace
}  // namespace rayscope::import::pbrt

rayscope::Scene rayscope::import::read_pbrt(const Source& source, const LoadOptions&) {
    return pbrt::SceneTranslator(source).translate();
}

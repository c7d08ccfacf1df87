#include "core/parallel.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"
#include "import/recentring.hpp"
#include "import/shapes.hpp"
#include "import/toml/sections.hpp"

namespace rayscope::import {
namespace {

template <class Vector>
Vector read_size(Table& object) {
    const auto size = object.find("size");
    return size ? size->vector_or_number<Vector>(positive) : Vector(1);
}

std::vector<ProfilePoint> read_profile(const Value& list) {
    constexpr size_t max_points = 4096;
    std::vector<ProfilePoint> profile;
    for (const Value& point : list.list(2, max_points)) {
        const std::vector<Value> numbers = point.list(2, 3);
        const vec2 position(numbers[0].number(not_negative), numbers[1].number());
        if (!profile.empty() && position == profile.back().position) point.fail("repeats the point before it");
        profile.push_back({position, numbers.size() == 3 ? numbers[2].number(not_negative) : 0});
    }
    return profile;
}

Shape read_lathe(Table& object, int detail) {
    const std::vector<ProfilePoint> profile = read_profile(object.require("profile"));
    int64_t bands = 1;
    for (size_t i = 1; i + 1 < profile.size(); ++i) bands += profile[i].rounding > 0 ? detail / 8 : 1;
    return {2 * bands * detail, [=] { return make_lathe(profile, detail); }};
}

Shape read_box(Table& object, int detail) {
    const auto size = read_size<vec3>(object);
    // The range allows a little over half a side, because a bevel that is exactly half in decimal may round to more in
    // binary.
    const float half_side = min_component(size) / 2;
    const float bevel = std::min(object.number("bevel", 0, {0, half_side * (1 + 1e-6)}), half_side);
    const int cuts = bevel > 0 ? 1 + detail / 8 : 1;
    return {12 * cuts * cuts, [=] { return make_box(size, bevel, detail); }};
}

/// Places all copies of an object. Every copy gets the model's lights, but only the first gets its cameras.
void place_copies(const Prototype& prototype, const Placements& placements, uint32_t object, Scene& scene) {
    place_instances(prototype, placements, object, scene);
    for (uint32_t copy = 0; !prototype.lights.empty() && copy < placements.size(); ++copy) {
        for (uint32_t i = 0; i < prototype.lights.size(); ++i) {
            scene.lights.push_back(placed(prototype.lights[i], placements[copy], {object, copy, i}));
        }
    }
    for (uint32_t i = 0; i < prototype.cameras.size() && placements.size() > 0; ++i) {
        scene.cameras.push_back(placed(prototype.cameras[i], placements[0], {object, 0, i}));
    }
}

std::optional<std::string> read_option(Table& table, std::string_view key) {
    const auto choice = table.find(key);
    if (!choice) return std::nullopt;
    return choice->is_text() ? choice->text() : std::to_string(choice->integer(not_negative));
}

/// Reads and counts all objects before it builds any, so that a scene that is too large is refused at once.
class ObjectReader {
public:
    ObjectReader(const Source& source, SceneFile& file) : source_(source), file_(file), scene_(file.scene) {}

    void read(Table& object) {
        const auto shape = object.find("shape"), model = object.find("model");
        if (shape && model) model->fail("cannot be combined with a shape");
        if (!shape && !model) object.fail("needs the key \"shape\" or the key \"model\"");
        object.read("name", scene_.object_names.emplace_back());
        PlacedObject& entry = file_.objects.emplace_back();
        (shape ? shape : model)->with_line_in_errors([&] {
            read_placements(object, entry);
            Prototype& prototype = prototypes_.emplace_back(shape ? add_shape(object) : add_model(object, entry));
            read_visibility(object, entry, prototype);
            check_limit(instances_ += entry.placements.size() * prototype.instances.size(), max_instances, "instances");
            check_limit(lights_ += entry.placements.size() * prototype.lights.size(), max_lights, "lights");
        });
        if (const auto moves = object.find("move")) moves->read_tables([&](Table& move) { read_move(move, file_); });
    }

    void build(std::optional<glm::dvec3> world_offset) {
        parallel_for(shapes_.size(), [&](size_t i) { scene_.geometries[shapes_[i].first] = shapes_[i].second.make(); });
        for (size_t i = 0; i < prototypes_.size(); ++i) {
            if (file_.objects[i].model || scene_.objects[i].is_hidden) continue;
            const Mesh& shape = scene_.meshes[prototypes_[i].instances[0].mesh];
            prototypes_[i].bounds = vertex_bounds(scene_.geometries[shape.parts[0].geometry]);
        }
        recentre_objects(prototypes_, world_offset, file_);
        scene_.instances.reserve(instances_);
        scene_.labels.reserve(instances_);
        for (uint32_t i = 0; i < prototypes_.size(); ++i)
            place_copies(prototypes_[i], file_.objects[i].placements, i, scene_);
    }

private:
    void read_visibility(Table& object, const PlacedObject& entry, Prototype& prototype) {
        const LoadedModel* model = entry.model.get();
        ObjectInfo& info = scene_.objects.emplace_back(ObjectInfo{scene_.object_names.back()});
        if (info.name.empty()) info.name = model ? model->file.stem().string() : object.require("shape").text();
        if (model) std::tie(info.variants, info.variant) = std::pair(model->variants, model->options.variant);
        object.read("hidden", info.is_hidden);
        object.read("visible_to_camera", info.is_visible_to_camera);
        // Post-processing drops an instance of an empty mesh, and the others keep their numbers in the model.
        const auto empty_mesh = static_cast<uint32_t>(scene_.meshes.size());
        if (const auto list = model ? object.find("hide") : std::nullopt) {
            for (const uint32_t node : read_hidden_nodes(*list, file_)) {
                const uint32_t name = prototype.labels[node].node_name;
                info.hidden_parts.emplace_back(
                    node, name == InstanceLabel::unnamed ? fmt::format("part {}", node) : scene_.node_names[name]);
                prototype.instances[node].mesh = empty_mesh;
            }
        }
        if (info.is_hidden) {
            for (Instance& instance : prototype.instances) instance.mesh = empty_mesh;
            prototype.lights.clear();
        }
        if (info.is_hidden || !info.hidden_parts.empty()) scene_.meshes.emplace_back();
    }

    Prototype add_shape(Table& object) {
        Mesh mesh{.name = object.require("shape").text()};
        object.read("name", mesh.name);
        const auto material = object.find("material");
        if (!material && !default_material_) {
            default_material_ = scene_.materials.size();
            scene_.materials.push_back({.name = "default"});
        }
        mesh.parts = {
            {static_cast<uint32_t>(scene_.geometries.size()), material ? named(*material) : *default_material_}};
        shapes_.emplace_back(scene_.geometries.size(), read_shape(object));
        scene_.geometries.emplace_back();
        check_limit(shape_triangles_ += shapes_.back().second.triangles, max_triangles, "triangles");
        scene_.meshes.push_back(std::move(mesh));
        return {.instances = {{static_cast<uint32_t>(scene_.meshes.size() - 1)}}, .labels = {{}}};
    }

    std::shared_ptr<const LoadedModel> load_once(LoadedModel choice) {
        std::shared_ptr<const LoadedModel>& model = file_.models[choice.key()];
        if (model) return model;
        check_options_apply(choice.file, choice.options);
        choice.first_material = scene_.materials.size();
        Scene loaded = load_model(choice.file, choice.options, source_.finder);
        choice.variants = loaded.variants;
        choice.prototype = merge_model(std::move(loaded), scene_);
        choice.material_count = scene_.materials.size() - choice.first_material;
        return model = std::make_shared<LoadedModel>(std::move(choice));
    }

    Prototype add_model(Table& object, PlacedObject& entry) {
        entry.model = load_once(read_model_choice(object, source_));
        Prototype prototype = entry.model->prototype;
        if (const auto lights = object.find("lights"); lights && !lights->flag()) prototype.lights.clear();
        if (const auto cameras = object.find("cameras"); cameras && !cameras->flag()) prototype.cameras.clear();
        replace_materials(prototype, read_replacements(object, prototype));
        return prototype;
    }

    /// Returns a map from the index of each replaced material of the model to the index of its replacement.
    std::map<uint32_t, uint32_t> read_replacements(Table& object, const Prototype& model) const {
        std::map<uint32_t, std::string> own;
        for (const Instance& instance : model.instances) {
            for (const Part& part : scene_.meshes[instance.mesh].parts) {
                own.try_emplace(part.material, scene_.materials[part.material].name);
            }
        }
        std::map<uint32_t, uint32_t> replacements;
        if (const auto all = object.find("material")) {
            for (const auto& entry : own) replacements[entry.first] = named(*all);
        }
        const auto read_by_name = [&](Table& table) {
            std::multimap<std::string, uint32_t> by_name;
            std::vector<std::string> names;
            for (const auto& [index, name] : own) by_name.emplace(names.emplace_back(name), index);
            for (const auto& [name, value] : table.entries()) {
                const auto [first, last] = by_name.equal_range(name);
                if (first == last) value.fail("is no material of the model" + suggestion(name, names));
                for (auto entry = first; entry != last; ++entry) replacements[entry->second] = named(value);
            }
        };
        if (const auto some = object.find("replace_materials")) some->read_table(read_by_name);
        return replacements;
    }

    void replace_materials(Prototype& model, const std::map<uint32_t, uint32_t>& replacements) {
        if (replacements.empty()) return;
        std::map<uint32_t, uint32_t>& copies = replaced_meshes_[replacements];
        for (Instance& instance : model.instances) {
            const auto [copy, is_new] = copies.try_emplace(instance.mesh, scene_.meshes.size());
            if (is_new) {
                Mesh mesh = scene_.meshes[instance.mesh];
                for (Part& part : mesh.parts) {
                    if (replacements.contains(part.material)) part.material = replacements.at(part.material);
                }
                scene_.meshes.push_back(std::move(mesh));
            }
            instance.mesh = copy->second;
        }
    }

    uint32_t named(const Value& value) const { return named_material(value, file_); }

    const Source& source_;
    SceneFile& file_;
    Scene& scene_;
    std::optional<uint32_t> default_material_;
    uint64_t shape_triangles_ = 0, instances_ = 0, lights_ = 0;
    std::vector<Prototype> prototypes_;             ///< one for each object
    std::vector<std::pair<size_t, Shape>> shapes_;  ///< each with the index of its geometry
    /// For each set of replacements, the copies of meshes that were made for it, by the original mesh's index.
    std::map<std::map<uint32_t, uint32_t>, std::map<uint32_t, uint32_t>> replaced_meshes_;
};

}  // namespace

Shape read_shape(Table& object) {
    static constexpr std::string_view shapes[] = {"quad", "box", "sphere", "disc", "cylinder", "torus", "lathe"};
    const std::string_view shape = shapes[object.require("shape").choice(shapes)];
    if (shape == "quad") return {2, std::bind_front(make_quad, read_size<vec2>(object))};

    const auto segments = object.find("detail");
    const int detail = segments ? static_cast<int>(segments->integer({3, 4096})) : 64;
    if (shape == "lathe") return read_lathe(object, detail);
    if (shape == "box") return read_box(object, detail);

    const float radius = object.number("radius", 1, positive);
    if (shape == "sphere") return {detail * (detail - 2), [=] { return make_sphere(radius, detail); }};
    if (shape == "disc") return {detail, [=] { return make_disc(radius, detail); }};
    if (shape == "torus") {
        const float tube_radius = object.number("tube_radius", radius / 4, positive);
        return {detail * detail, [=] { return make_torus(radius, tube_radius, detail); }};
    }
    const float top_radius = object.number("top_radius", radius, not_negative);
    const float height = object.number("height", 1, positive);
    return {4 * detail, [=] { return make_cylinder(radius, top_radius, height, detail); }};
}

LoadedModel read_model_choice(Table& table, const Source& source) {
    LoadedModel choice{
        .file = table.require("model").file(source),
        .options = {read_option(table, "scene"), read_option(table, "animation"), read_option(table, "variant")}};
    std::error_code ignored;
    choice.real_file = weakly_canonical(choice.file, ignored);
    return choice;
}

void read_objects(const Value& section, const Source& source, std::optional<glm::dvec3> world_offset, SceneFile& file) {
    ObjectReader reader(source, file);
    section.read_tables([&](Table& object) { reader.read(object); });
    reader.build(world_offset);
}

}  // namespace rayscope::import

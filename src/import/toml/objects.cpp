#include "core/parallel.hpp"
#include "import/limits.hpp"
#include "import/model.hpp"
#include "import/references.hpp"
#include "import/toml/sections.hpp"

namespace rayscope::import {
namespace {

/// The lights of all copies, and the cameras of the first.
void place(const Prototype& prototype, const Placements& placements, uint32_t object, Scene& scene) {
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

/// Counts all objects before it builds any, so that too much is refused at once.
class ObjectReader {
public:
    ObjectReader(const std::filesystem::path& path, SceneFile& file) : path_(path), file_(file), scene_(file.scene) {}

    void read(Table& object) {
        const auto shape = object.find("shape"), model = object.find("model");
        if (shape && model) model->fail("cannot be combined with a shape");
        if (!shape && !model) object.fail("needs the key \"shape\" or the key \"model\"");
        object.read("name", scene_.object_names.emplace_back());
        PlacedObject& entry = file_.objects.emplace_back();
        (shape ? shape : model)->blame([&] {
            read_placements(object, entry);
            const Prototype& prototype = prototypes_.emplace_back(shape ? add_shape(object) : add_model(object, entry));
            check_limit(instances_ += entry.placements.size() * prototype.instances.size(), max_instances, "instances");
            check_limit(lights_ += entry.placements.size() * prototype.lights.size(), max_lights, "lights");
        });
        if (const auto moves = object.find("move")) moves->read_tables([&](Table& move) { read_move(move, file_); });
    }

    void build() {
        parallel_for(shapes_.size(), [&](size_t i) { scene_.geometries[shapes_[i].first] = shapes_[i].second.make(); });
        scene_.instances.reserve(instances_);
        scene_.labels.reserve(instances_);
        for (uint32_t i = 0; i < prototypes_.size(); ++i) place(prototypes_[i], file_.objects[i].placements, i, scene_);
    }

private:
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
        for (const auto& model : models_) {
            if (is_same_model(*model, choice)) return model;
        }
        check_options_apply(choice.file, choice.options);
        choice.first_material = scene_.materials.size();
        choice.prototype = adopt(load_model(choice.file, choice.options), scene_);
        choice.material_count = scene_.materials.size() - choice.first_material;
        return models_.emplace_back(std::make_shared<LoadedModel>(std::move(choice)));
    }

    Prototype add_model(Table& object, PlacedObject& entry) {
        entry.model = load_once(read_model_choice(object, path_));
        Prototype prototype = entry.model->prototype;
        if (const auto lights = object.find("lights"); lights && !lights->flag()) prototype.lights.clear();
        if (const auto cameras = object.find("cameras"); cameras && !cameras->flag()) prototype.cameras.clear();
        replace_materials(prototype, read_replacements(object, prototype));
        return prototype;
    }

    /// From the indices of the model's materials to those of the scene file's.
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
            for (const auto& [name, value] : table.entries()) {
                std::vector<std::string> others;
                for (const auto& [index, own_name] : own) {
                    if (own_name == name) replacements[index] = named(value);
                    if (own_name != name) others.push_back(own_name);
                }
                if (others.size() == own.size()) value.fail("is no material of the model" + suggestion(name, others));
            }
        };
        if (const auto some = object.find("replace_materials")) some->read_table(read_by_name);
        return replacements;
    }

    void replace_materials(Prototype& model, const std::map<uint32_t, uint32_t>& replacements) {
        if (replacements.empty()) return;
        std::map<uint32_t, uint32_t>& variants = variants_[replacements];
        for (Instance& instance : model.instances) {
            const auto [variant, is_new] = variants.try_emplace(instance.mesh, scene_.meshes.size());
            if (is_new) {
                Mesh mesh = scene_.meshes[instance.mesh];
                for (Part& part : mesh.parts) {
                    if (replacements.contains(part.material)) part.material = replacements.at(part.material);
                }
                scene_.meshes.push_back(std::move(mesh));
            }
            instance.mesh = variant->second;
        }
    }

    uint32_t named(const Value& value) const {
        const std::string name = value.text();
        if (const auto found = file_.materials.find(name); found != file_.materials.end()) return found->second;
        std::vector<std::string> known;
        known.reserve(file_.materials.size());
        for (const auto& entry : file_.materials) known.push_back(entry.first);
        value.fail(fmt::format("is \"{0}\", and there is no [material.{0}]{1}", name, suggestion(name, known)));
    }

    const std::filesystem::path& path_;
    SceneFile& file_;
    Scene& scene_;
    std::optional<uint32_t> default_material_;
    uint64_t shape_triangles_ = 0, instances_ = 0, lights_ = 0;
    std::vector<Prototype> prototypes_;             ///< by object
    std::vector<std::pair<size_t, Shape>> shapes_;  ///< with the indices of their geometries
    std::vector<std::shared_ptr<const LoadedModel>> models_;
    std::map<std::map<uint32_t, uint32_t>, std::map<uint32_t, uint32_t>> variants_;  ///< meshes, by replacements
};

}  // namespace

LoadedModel read_model_choice(Table& table, const std::filesystem::path& path) {
    LoadedModel choice{.file = follow_reference(path, table.require("model").text()),
                       .options = {read_option(table, "scene"), read_option(table, "animation")}};
    std::error_code ignored;
    choice.real_file = weakly_canonical(choice.file, ignored);
    return choice;
}

void read_objects(const Value& section, const std::filesystem::path& path, SceneFile& file) {
    ObjectReader reader(path, file);
    section.read_tables([&](Table& object) { reader.read(object); });
    reader.build();
}

}  // namespace rayscope::import

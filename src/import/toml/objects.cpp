#include "import/limits.hpp"
#include "import/model.hpp"
#include "import/toml/prototype.hpp"
#include "import/toml/sections.hpp"

namespace rayscope::import {
namespace {

void place(const Prototype& prototype, const std::vector<mat4>& placements, uint32_t object, Scene& scene) {
    check_limit(scene.lights.size() + placements.size() * prototype.lights.size(), max_lights, "lights");
    place_instances(prototype, placements, object, scene);
    for (uint32_t copy = 0; copy < placements.size(); ++copy) {
        for (uint32_t i = 0; i < prototype.lights.size(); ++i) {
            scene.lights.push_back(placed(prototype.lights[i], placements[copy], {object, copy, i}));
        }
    }
    for (uint32_t i = 0; i < prototype.cameras.size() && !placements.empty(); ++i) {
        scene.cameras.push_back(placed(prototype.cameras[i], placements[0], {object, 0, i}));
    }
}

std::optional<std::string> read_index_or_name(Table& table, std::string_view key) {
    const auto choice = table.find(key);
    if (!choice) return std::nullopt;
    return choice->is_text() ? choice->text() : std::to_string(choice->integer(not_negative));
}

class ObjectReader {
public:
    ObjectReader(const std::filesystem::path& file, const MaterialNames& materials, Scene& scene)
        : file_(file), materials_(materials), scene_(scene) {}

    void read(Table& object) {
        const auto shape = object.find("shape"), model = object.find("model");
        if (shape && model) model->fail("cannot be combined with a shape");
        if (!shape && !model) object.fail("needs the key \"shape\" or the key \"model\"");
        object.read("name", scene_.object_names.emplace_back());
        (shape ? shape : model)->blame([&] {
            const std::vector<mat4> placements = read_placements(object);
            place(shape ? add_shape(object) : add_model(object), placements, scene_.object_names.size() - 1, scene_);
        });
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
        scene_.geometries.push_back(read_shape(object));
        check_limit(shape_triangles_ += scene_.geometries.back().triangles.size(), max_triangles, "triangles");
        scene_.meshes.push_back(std::move(mesh));
        return {.instances = {{static_cast<uint32_t>(scene_.meshes.size() - 1)}}, .labels = {{}}};
    }

    Prototype add_model(Table& object) {
        const std::filesystem::path path = find_referenced(file_, object.require("model").text());
        const LoadOptions options{read_index_or_name(object, "scene"), read_index_or_name(object, "animation")};
        check_options_apply(path, options);
        std::error_code ignored;
        const std::pair key(weakly_canonical(path, ignored), options);
        if (!models_.contains(key)) models_[key] = adopt(load_model(path, options), scene_);
        Prototype prototype = models_[key];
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
        if (const auto found = materials_.find(name); found != materials_.end()) return found->second;
        std::vector<std::string> known;
        known.reserve(materials_.size());
        for (const auto& entry : materials_) known.push_back(entry.first);
        value.fail(fmt::format("is \"{0}\", and there is no [material.{0}]{1}", name, suggestion(name, known)));
    }

    const std::filesystem::path& file_;
    const MaterialNames& materials_;
    Scene& scene_;
    std::optional<uint32_t> default_material_;
    uint64_t shape_triangles_ = 0;
    std::map<std::pair<std::filesystem::path, LoadOptions>, Prototype> models_;
    std::map<std::map<uint32_t, uint32_t>, std::map<uint32_t, uint32_t>> variants_;  ///< meshes, by replacements
};

}  // namespace

void read_objects(const Value& section, const std::filesystem::path& file, const MaterialNames& materials,
                  Scene& scene) {
    ObjectReader reader(file, materials, scene);
    section.read_tables([&](Table& object) { reader.read(object); });
}

}  // namespace rayscope::import

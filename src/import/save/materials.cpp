#include <set>

#include "import/finish/finish.hpp"
#include "import/save/edits.hpp"
#include "import/save/fields.hpp"
#include "import/save/literals.hpp"
#include "import/toml/sections.hpp"

namespace rayscope::import {
namespace {

/// From the materials of the opened scene to those of the edited one. Their indices differ, since unused ones are
/// dropped, and since an earlier save may have added one.
std::map<uint32_t, uint32_t> pair_materials(const Scene& opened, const Scene& edited) {
    std::set<std::pair<uint32_t, uint32_t>> meshes;
    for (size_t i = 0; i < opened.instances.size(); ++i)
        meshes.emplace(opened.instances[i].mesh, edited.instances[i].mesh);
    std::map<uint32_t, uint32_t> materials;
    for (const auto& [before, after] : meshes) {
        const std::vector<Part>& parts = opened.meshes[before].parts;
        for (size_t i = 0; i < parts.size(); ++i) materials[parts[i].material] = edited.meshes[after].parts[i].material;
    }
    return materials;
}

/// Gives the shapes that have no material a new one.
Draft& name_default_material(const SceneFile& opened, Draft& root) {
    std::string name = "default";
    for (int number = 2; opened.materials.contains(name); ++number) name = fmt::format("default_{}", number);
    for (Draft& object : root.tables("object")) {
        if (object.find("shape") && !object.find("material")) object.set("material", text_literal(name));
    }
    return root.table("material").table(name);
}

Draft& table_of_material(const SceneFile& opened, uint32_t index, const std::filesystem::path& target, Draft& root) {
    if (index < opened.materials.size()) return root.table("material").table(opened.scene.materials[index].name);
    for (size_t entry = opened.overridden.size(); entry-- > 0;) {
        if (opened.overridden[entry] == index) return root.tables("override")[entry];
    }
    for (const PlacedObject& object : opened.objects) {
        const LoadedModel* model = object.model.get();
        if (!model || index < model->first_material || index >= model->first_material + model->material_count) continue;
        Draft& table = root.append_table("override");
        write_model_choice(*model, target, table);
        table.set("material", choice_literal(material_names_of(*model, opened.scene), index - model->first_material));
        return table;
    }
    return name_default_material(opened, root);
}

}  // namespace

void write_materials(const SceneFile& opened, const Scene& edited, const std::filesystem::path& target, Draft& root) {
    Scene valid{.materials = edited.materials};
    finish_materials(valid);
    for (const auto& [index, edited_index] : pair_materials(opened.scene, edited)) {
        const Fields before = fields_of(opened.scene.materials[index]),
                     after = fields_of(valid.materials[edited_index]);
        if (before != after) write_fields(before, after, table_of_material(opened, index, target, root));
    }
}

}  // namespace rayscope::import

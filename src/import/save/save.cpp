#include "import/save.hpp"

#include "core/files.hpp"
#include "import/finish/finish.hpp"
#include "import/references.hpp"
#include "import/save/edits.hpp"
#include "import/save/fields.hpp"
#include "import/save/literals.hpp"

namespace rayscope::import {
namespace {

/// A scene file that places just the model.
Source source_for_model(const LoadedModel& model, const std::filesystem::path& target) {
    Draft root;
    root.set("version", std::to_string(scene_file_version));
    naming_errors(target, [&] { write_model_choice(model, target, root.append_table("object")); });
    return {target, write_draft(root)};
}

SceneFile read_mended(const Source& source) {
    SceneFile file;
    naming_errors(source.path, [&] {
        file = read_scene_file(source);
        mend(file.scene);
    });
    return file;
}

bool have_same_instances(const Scene& a, const Scene& b) {
    return std::ranges::equal(a.instances, b.instances, [&](const Instance& in_a, const Instance& in_b) {
        return a.meshes[in_a.mesh].parts.size() == b.meshes[in_b.mesh].parts.size();
    });
}

void redirect_paths(const std::filesystem::path& source, const std::filesystem::path& target, Draft& root) {
    const bool same_folder = folder_of(source) == folder_of(target);
    const auto redirect = [&](Draft& table, std::string_view key) {
        const Draft* value = table.find(key);
        if (!value || !value->string || (same_folder && !value->string->starts_with('/'))) return;
        table.set(key, path_literal(follow_reference(source, *value->string), target));
    };
    for (Draft& table : root.tables("environment")) redirect(table, "file");
    for (const char* list : {"object", "override"}) {
        for (Draft& table : root.tables(list)) redirect(table, "model");
    }
    if (!root.find("material")) return;
    for (Draft& material : root.table("material").items) {
        for (Draft& textures : material.tables("textures")) {
            for (Draft& slot : textures.items) slot.string ? redirect(textures, slot.key) : redirect(slot, "file");
        }
    }
}

void write_section(std::string_view key, const Fields& before, const Fields& after, Draft& root) {
    if (before == after) return;
    const bool is_new = !root.find(key);
    write_fields(is_new ? Fields() : before, after, root.table(key));
}

/// Moves the new sections, which are last and have no line, to where docs/scene-format.md has them.
void sort_in_new_sections(Draft& root) {
    static constexpr std::string_view order[] = {"version", "render",   "camera", "path",    "environment",
                                                 "light",   "material", "object", "override"};
    const auto rank = [](const Draft& section) { return find_name(order, section.key); };
    for (auto added = std::ranges::find(root.items, 0U, &Draft::line); added != root.items.end(); ++added) {
        const auto later =
            std::find_if(root.items.begin(), added, [&](auto& other) { return rank(other) > rank(*added); });
        std::rotate(later, added, added + 1);
    }
}

std::string edited_text(const Source& source, const Scene& edited, const std::filesystem::path& target) {
    const SceneFile opened = read_mended(source);
    if (!have_same_instances(opened.scene, edited)) {
        throw Error("{}: cannot save: the scene's files have changed since it was opened", target.string());
    }
    Draft root = read_draft(source.bytes);
    naming_errors(target, [&] {
        redirect_paths(source.path, target, root);
        write_section("render", fields_of(opened.scene.settings), fields_of(edited.settings), root);
        write_section("environment", fields_of(opened.scene.environment, target), fields_of(edited.environment, target),
                      root);
        write_lights_and_cameras(opened, edited, root);
        write_materials(opened, edited, target, root);
        write_instances(opened, edited, root);
    });
    sort_in_new_sections(root);
    return write_draft(root);
}

void check_loads(const Source& saved, const Scene& edited) {
    try {
        if (!have_same_instances(read_mended(saved).scene, edited)) throw Error("an instance is out of range");
    } catch (const Error& error) {
        throw Error("{}: not saved, since it would not load: {}", saved.path.string(), error.what());
    }
}

}  // namespace

void write_model_choice(const LoadedModel& model, const std::filesystem::path& target, Draft& table) {
    table.set("model", path_literal(model.file, target));
    if (model.options.gltf_scene) table.set("scene", text_literal(*model.options.gltf_scene));
    if (model.options.animation) table.set("animation", text_literal(*model.options.animation));
}

}  // namespace rayscope::import

namespace rayscope {

void save_scene(const std::filesystem::path& target, const std::optional<std::filesystem::path>& source,
                const LoadOptions& options, const Scene& edited) {
    if (extension_of(target) != ".toml") throw Error("{}: the name of a scene file must end in .toml", target.string());
    check_writable(target);
    const import::Source opened = !source ? import::default_scene_source()
                                  : extension_of(*source) == ".toml"
                                      ? import::Source{*source, read_file(*source)}
                                      : import::source_for_model({*source, options}, target);
    const import::Source saved{target, import::edited_text(opened, edited, target)};
    import::check_loads(saved, edited);
    write_file(target, saved.bytes);
}

}  // namespace rayscope

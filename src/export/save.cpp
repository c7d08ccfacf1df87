#include "export/save.hpp"

#include <set>

#include "core/files.hpp"
#include "export/edited_file.hpp"
#include "export/fields.hpp"
#include "export/literals.hpp"
#include "import/postprocess.hpp"
#include "import/reader.hpp"
#include "import/toml/sections.hpp"
#include "scene/animation.hpp"
#include "scene/transforms.hpp"

// A saved scene is the text of the opened file with as few changes as possible, so that the user's comments, layout and
// spelling of numbers survive, and models stay in their own files. Saving takes these steps:
//
// 1. Load the source again. That gives the scene as it was opened, and a record of which table made each of its parts.
//    If the source is a model, a scene file that holds only that model takes its role.
// 2. Parse the source's text into TomlValues, which remember their formatting.
// 3. Turn each part of the opened and of the edited scene into fields, which are keys with their values as text. Write
//    only the fields that differ. A part of a model has no table of its own, so its changes go into an `override` (for
//    a material) or a `move` (for an instance).
// 4. Load the new text, and write the file only if that succeeds.
namespace rayscope::exporting {
using namespace import;

namespace {

constexpr double float_epsilon = std::numeric_limits<float>::epsilon();

/// The part of an instance's transform that an edit changes and that animation does not.
const mat4& editable_transform(const Scene& scene, size_t index) {
    const auto moving = scene.animation.find_instance(index);
    return moving ? scene.animation.instances[*moving].placement : scene.instances[index].transform;
}

double largest_entry(glm::dvec3 column) {
    return max_component(glm::abs(column));
}

/// Whether the transforms differ by more than the rounding that saving and loading cause.
bool differ_visibly(const glm::dmat4& a, const glm::dmat4& b, double roundings = 1) {
    const glm::dmat4 step = (b - a) / roundings;
    double size = 0;
    for (int i = 0; i < 3; ++i) {
        if (largest_entry(step[i]) > 16 * float_epsilon * largest_entry(a[i])) return true;
        size = std::max(size, largest_entry(a[i]));
    }
    return largest_entry(step[3]) > 4 * float_epsilon * std::max(size, largest_entry(a[3]));
}

/// `position` is where `after` puts the instance.
void write_transform(const Placements& placements, const mat4& before, const glm::dmat4& after, glm::dvec3 position,
                     double tolerance, TomlValue& table) {
    if (placements.precision == Precision::doubles) {
        // The translation depends on how the other keys are rounded, so all are written. The instance's position was
        // rounded to floats both before and after the edit, and that needs more tolerance.
        const glm::dvec3 anchor = glm::inverse(after) * glm::dvec4(position, 1);
        return write_fields({}, fields_of(after, 4 * tolerance, anchor), table);
    }
    // The table may use other keys than the ones that fields_of would choose for `before`. For example, a scale of 0
    // comes back as a matrix. In that case nothing is assumed about the table.
    const Fields written = fields_of(before, 0);
    const bool is_matrix = table.find("matrix") || !std::ranges::find(written, "matrix", &Field::key)->literal.empty();
    write_fields(is_matrix ? Fields() : written, fields_of(after, tolerance), table);
}

/// Whether each copy has a transform in its own table, which moves no light or camera.
bool moves_only_meshes(const PlacedObject& object) {
    return !object.own_transforms.empty() &&
           (!object.model || (object.model->prototype.lights.empty() && object.model->prototype.cameras.empty()));
}

/// Whether the transform in a copy's own table moves one instance and nothing else, so that it can simply be rewritten.
bool is_placed_alone(const PlacedObject& object, uint32_t copy) {
    if (!moves_only_meshes(object)) return false;
    mat4 transform = object.placements[copy];
    if (object.model) {
        const Prototype& model = object.model->prototype;
        if (model.instances.size() > 1) return false;
        if (model.moving.empty()) transform *= model.instances[0].transform;
    }
    return rank_of(mat3(transform)) == Rank::full;
}

/// How the user moved an instance: a transform in world space, and the position at which the instance ended up.
struct Change {
    glm::dmat4 matrix;
    glm::dvec3 position;
};

/// Adds the change to an entry of `move`. Returns false if the entry no longer moves anything.
bool write_move(const PlacedObject& object, const Move& move, const Change& change, TomlValue& table) {
    const glm::dmat4 space = object.space_of_moves(move.origin.copy), into_space = glm::inverse(space);
    const glm::dmat4 offset = into_space * change.matrix * space * object.placements.used(move.offset);
    const double tolerance = float_epsilon * largest_entry(glm::dmat3(into_space) * change.position);
    write_transform(object.placements, move.offset.rounded, offset, into_space * glm::dvec4(change.position, 1),
                    tolerance, table);
    return differ_visibly(glm::dmat4(1), offset);
}

/// Adds the change to a copy's own transform.
void write_placement(const SceneFile& opened, Origin origin, const Change& change, TomlValue& table) {
    const PlacedObject& object = opened.objects[origin.object];
    const FileTransform& written = object.own_transforms[origin.copy];
    TomlValue& copy = table.find("instances") ? table.tables("instances")[origin.copy] : table;
    const glm::dvec3 offset = opened.scene.world_offset;
    const glm::dmat4 in_file = translation_by(offset) * change.matrix * translation_by(-offset);
    write_transform(object.placements, written.rounded, in_file * object.placements.used(written),
                    change.position + offset, float_epsilon / 4 * largest_entry(change.position), copy);
}

/// Indices of entries in descending order, so that erasing one does not renumber those that remain to be erased.
using Entries = std::set<size_t, std::greater<>>;

/// Records a change to an instance. It edits the instance's last `move` if there is one, or else its copy's own
/// transform if that moves nothing else. Otherwise it adds a `move`.
void write_change(const SceneFile& opened, Origin origin, const Change& change, TomlValue& table, Entries& redundant) {
    const PlacedObject& object = opened.objects[origin.object];
    for (size_t entry = object.moves.size(); entry-- > 0;) {
        if (object.moves[entry].origin != origin) continue;
        if (!write_move(object, object.moves[entry], change, table.tables("move")[entry])) redundant.insert(entry);
        return;
    }
    if (is_placed_alone(object, origin.copy)) return write_placement(opened, origin, change, table);
    TomlValue& move = table.append_table("move");
    if (object.placements.size() > 1) move.set("copy", std::to_string(origin.copy));
    if (object.model && object.model->prototype.instances.size() > 1) {
        move.set("node", choice_literal(node_names_of(*object.model, opened.scene), origin.index));
    }
    write_move(object, {origin, {}}, change, move);
}

/// An animated value depends on the time, and that is no edit.
template <class Item>
Item at_start(Item item) {
    if constexpr (requires { item.animator; }) animate(item, 0);
    return item;
}

template <class Item>
std::vector<Fields> fields_of_each(const std::vector<Item>& items, glm::dvec3 world_offset) {
    std::vector<Fields> all(items.size());
    std::ranges::transform(items, all.begin(),
                           [&](const Item& item) { return fields_of(at_start(item), world_offset); });
    return all;
}

template <class Item>
std::vector<Item> without_detached_mounts(std::vector<Item> items) {
    for (Item& item : items) {
        if (!follows_node(item)) item.mount.reset();
    }
    return items;
}

/// Edits the list of tables under `key`. Unchanged tables at its start and its end keep their text. The tables between
/// them are reused for the new items, and tables are inserted or erased as needed.
void write_list(std::span<const Fields> before, std::span<const Fields> after, std::string_view key, TomlValue& root) {
    while (!before.empty() && !after.empty() && before.back() == after.back()) {
        before = before.first(before.size() - 1);
        after = after.first(after.size() - 1);
    }
    for (size_t i = before.size(); i-- > after.size();) root.erase_table(key, i);
    for (size_t i = 0; i < after.size(); ++i) {
        if (i >= before.size()) {
            write_fields({}, after[i], root.insert_table(key, i));
        } else if (before[i] != after[i]) {
            // A table may follow a node that never moves. The fields do not show that, so such a table is rewritten
            // whole.
            TomlValue& table = root.tables(key)[i];
            write_fields(table.find("follow") ? Fields() : before[i], after[i], table);
        }
    }
}

/// Writes the lights or the cameras. A scene has those that its file lists, followed by those that its models bring.
///
/// As long as the models' items are unchanged, only the file's list is edited. Otherwise `switch_key` is set to false
/// in each object, which turns off its model's items, and the file lists them all. That keeps their order.
template <class Item>
void write_items(const SceneFile& opened, const std::vector<Item>& opened_items, const std::vector<Item>& edited_items,
                 std::string_view key, std::string_view switch_key, std::vector<Item> Prototype::*list,
                 TomlValue& root) {
    const glm::dvec3 offset = opened.scene.world_offset;
    std::vector<Fields> before = fields_of_each(opened_items, offset), after = fields_of_each(edited_items, offset);
    if (before == after) return;
    const size_t listed = std::min(root.tables(key).size(), before.size());
    // A file that has a camera path and lists no camera gets the path's first key as its camera.
    const size_t min_listed = std::is_same_v<Item, Camera> && !opened.scene.path.empty() ? 1 : 0;
    const size_t from_models = before.size() - std::min(before.size(), std::max(listed, min_listed));
    if (after.size() >= min_listed + from_models &&
        std::equal(before.end() - from_models, before.end(), after.end() - from_models)) {
        after.resize(after.size() - from_models);
    } else {
        for (size_t i = 0; i < opened.objects.size(); ++i) {
            const auto& model = opened.objects[i].model;
            if (model && !(model->prototype.*list).empty()) root.tables("object")[i].set(switch_key, "false");
        }
    }
    write_list(std::span(before).first(listed), after, key, root);
}

/// Maps each material index of the opened scene to that of the same material in the edited scene. The indices differ
/// because loading drops unused materials, and because an earlier save may have added one.
std::map<uint32_t, uint32_t> match_materials(const Scene& opened, const Scene& edited) {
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

void write_model_choice(const LoadedModel& model, const std::filesystem::path& target, TomlValue& table) {
    table.set("model", path_literal(model.file, target));
    if (model.options.gltf_scene) table.set("scene", text_literal(*model.options.gltf_scene));
    if (model.options.animation) table.set("animation", text_literal(*model.options.animation));
    if (model.options.variant) table.set("variant", text_literal(*model.options.variant));
}

/// Creates a named material for the shapes that have none, so that edits to the default material have a table to go in.
TomlValue& name_default_material(const SceneFile& opened, TomlValue& root) {
    std::string name = "default";
    for (int number = 2; opened.materials.contains(name); ++number) name = fmt::format("default_{}", number);
    for (TomlValue& object : root.tables("object")) {
        if (object.find("shape") && !object.find("material")) object.set("material", text_literal(name));
    }
    return root.table("material").table(name);
}

/// Finds or creates the table that sets a material's values.
TomlValue& table_of_material(const SceneFile& opened, uint32_t index, const std::filesystem::path& target,
                             TomlValue& root) {
    if (opened.copied_materials.contains(index)) index = opened.copied_materials.at(index);
    if (index < opened.materials.size()) return root.table("material").table(opened.scene.materials[index].name);
    for (size_t entry = opened.overridden.size(); entry-- > 0;) {
        if (opened.overridden[entry] == index) return root.tables("override")[entry];
    }
    for (const PlacedObject& object : opened.objects) {
        const LoadedModel* model = object.model.get();
        if (!model || index < model->first_material || index >= model->first_material + model->material_count) continue;
        TomlValue& table = root.append_table("override");
        write_model_choice(*model, target, table);
        table.set("material", choice_literal(material_names_of(*model, opened.scene), index - model->first_material));
        return table;
    }
    return name_default_material(opened, root);
}

std::optional<Change> change_of(const Scene& opened, const Scene& edited, size_t instance) {
    const mat4& before = editable_transform(opened, instance);
    if (before == editable_transform(edited, instance)) return std::nullopt;
    const glm::dmat4 after = usable_transform(editable_transform(edited, instance), vec3(0));
    if (!differ_visibly(before, after)) return std::nullopt;
    return Change{after * glm::inverse(glm::dmat4(before)), after[3]};
}

/// If these instances, which are all those of one copy, were moved together, that can go into the copy's own transform.
std::optional<Change> common_change(const SceneFile& opened, const Scene& edited, size_t begin, size_t end) {
    const Origin origin = opened.scene.labels[begin].origin;
    const PlacedObject& object = opened.objects[origin.object];
    if (!object.model || object.model->prototype.instances.size() == 1 || !moves_only_meshes(object) ||
        rank_of(mat3(object.placements[origin.copy])) != Rank::full) {
        return std::nullopt;
    }
    const std::optional<Change> change = change_of(opened.scene, edited, begin);
    for (size_t i = begin + 1; change && i < end; ++i) {
        const glm::dmat4 expected = change->matrix * glm::dmat4(editable_transform(opened.scene, i));
        if (differ_visibly(expected, editable_transform(edited, i), 8)) return std::nullopt;
    }
    return change;
}

void write_instances(const SceneFile& opened, const Scene& edited, TomlValue& root) {
    std::map<uint32_t, Entries> redundant_moves;
    const std::vector<InstanceLabel>& labels = opened.scene.labels;
    for (size_t begin = 0, end = 0; begin < labels.size(); begin = end) {
        const Origin first = labels[begin].origin;
        while (end < labels.size() && labels[end].origin.object == first.object &&
               labels[end].origin.copy == first.copy)
            ++end;
        TomlValue& table = root.tables("object")[first.object];
        if (const auto change = common_change(opened, edited, begin, end)) {
            write_placement(opened, first, *change, table);
            continue;
        }
        for (size_t i = begin; i < end; ++i) {
            if (const auto change = change_of(opened.scene, edited, i))
                write_change(opened, labels[i].origin, *change, table, redundant_moves[first.object]);
        }
    }
    for (const auto& [object, entries] : redundant_moves) {
        for (const size_t entry : entries) root.tables("object")[object].erase_table("move", entry);
    }
}

void write_lights_and_cameras(const SceneFile& opened, const Scene& edited, TomlValue& root) {
    Scene repaired{.lights = without_detached_mounts(edited.lights),
                   .cameras = without_detached_mounts(edited.cameras)};
    repair(repaired);
    write_items(opened, opened.scene.cameras, repaired.cameras, "camera", "cameras", &Prototype::cameras, root);
    write_items(opened, opened.scene.lights, repaired.lights, "light", "lights", &Prototype::lights, root);
    write_list(fields_of_each(opened.scene.area_lights, edited.world_offset),
               fields_of_each(edited.area_lights, edited.world_offset), "area_light", root);
}

void write_materials(const SceneFile& opened, const Scene& edited, const std::filesystem::path& target,
                     TomlValue& root) {
    Scene repaired{.materials = edited.materials};
    repair_materials(repaired);
    for (const auto& [index, edited_index] : match_materials(opened.scene, edited)) {
        const Fields before = fields_of(at_start(opened.scene.materials[index])),
                     after = fields_of(at_start(repaired.materials[edited_index]));
        if (before != after) write_fields(before, after, table_of_material(opened, index, target, root));
    }
}

/// Makes the text of a scene file that holds only the model.
Source source_for_model(const LoadedModel& model, const std::filesystem::path& target) {
    TomlValue root;
    root.set("version", std::to_string(scene_file_version));
    with_file_in_errors(target, [&] { write_model_choice(model, target, root.append_table("object")); });
    return {target, format_document(root)};
}

SceneFile read_repaired(const Source& source, std::optional<glm::dvec3> world_offset = std::nullopt) {
    SceneFile file;
    with_file_in_errors(source.path, [&] {
        file = read_scene_file(source, world_offset);
        repair(file.scene);
    });
    return file;
}

/// Only `b` has the instances of its area lights.
bool have_same_instances(const Scene& a, const Scene& b) {
    return std::ranges::equal(a.instances, std::span(b.instances).first(b.instances.size() - b.area_lights.size()),
                              [&](const Instance& in_a, const Instance& in_b) {
                                  return a.meshes[in_a.mesh].parts.size() == b.meshes[in_b.mesh].parts.size();
                              });
}

/// Rewrites the paths in the file so that they lead to the same files from the folder of `target`.
void redirect_paths(const Source& source, const std::filesystem::path& target, TomlValue& root) {
    const bool same_folder = folder_of(source.path) == folder_of(target);
    const auto redirect = [&](TomlValue& table, std::string_view key) {
        const TomlValue* value = table.find(key);
        if (!value || !value->string || (same_folder && !value->string->starts_with('/'))) return;
        table.set(key, path_literal(follow_reference(source, *value->string), target));
    };
    for (TomlValue& table : root.tables("environment")) redirect(table, "file");
    for (const char* list : {"object", "override"}) {
        for (TomlValue& table : root.tables(list)) redirect(table, "model");
    }
    const auto redirect_textures = [&](TomlValue& material) {
        for (TomlValue& textures : material.tables("textures")) {
            for (TomlValue& slot : textures.items) slot.string ? redirect(textures, slot.key) : redirect(slot, "file");
        }
    };
    std::ranges::for_each(root.tables("override"), redirect_textures);
    if (root.find("material")) std::ranges::for_each(root.table("material").items, redirect_textures);
}

void write_section(std::string_view key, const Fields& before, const Fields& after, TomlValue& root) {
    if (before == after) return;
    const bool is_new = !root.find(key);
    write_fields(is_new ? Fields() : before, after, root.table(key));
}

/// New sections are at the end and have no line number. This moves each to its position in the order that
/// docs/scene-format.md uses.
void sort_in_new_sections(TomlValue& root) {
    static constexpr std::string_view order[] = {"version", "render",     "camera",   "path",   "environment", "fog",
                                                 "light",   "area_light", "material", "object", "override"};
    const auto rank = [](const TomlValue& section) { return find_name(order, section.key); };
    for (auto added = std::ranges::find(root.items, 0U, &TomlValue::line); added != root.items.end(); ++added) {
        const auto later =
            std::find_if(root.items.begin(), added, [&](auto& other) { return rank(other) > rank(*added); });
        std::rotate(later, added, added + 1);
    }
}

void check_loads(const Source& saved, const Scene& edited) {
    try {
        if (!have_same_instances(read_repaired(saved).scene, edited)) throw Error("an instance is out of range");
    } catch (const Error& error) {
        throw Error("{}: not saved, since it would not load: {}", saved.path.string(), error.what());
    }
}

}  // namespace

EditedFile::EditedFile(const SceneSource& source, const Scene& edited, std::filesystem::path new_path)
    : path(std::move(new_path)) {
    const Source text = source.text    ? Source{source.text->path, source.text->bytes}
                        : !source.file ? default_scene_source()
                        : extension_of(*source.file) == ".toml"
                            ? Source{*source.file, read_file(*source.file)}
                            : source_for_model({*source.file, source.options}, path);
    // The two scenes are compared number by number, so they need the same world offset.
    opened = read_repaired(text, edited.world_offset);
    if (!have_same_instances(opened.scene, edited)) {
        throw Error("{}: cannot save: the scene's files have changed since it was opened", path.string());
    }
    root = parse_document(text.bytes);
    with_file_in_errors(path, [&] {
        redirect_paths(text, path, root);
        write_section("render", fields_of(opened.scene.settings), fields_of(edited.settings), root);
        write_section("environment", fields_of(opened.scene.environment, path), fields_of(edited.environment, path),
                      root);
        write_section("fog", fields_of(opened.scene.fog, edited.world_offset),
                      fields_of(edited.fog, edited.world_offset), root);
        write_lights_and_cameras(opened, edited, root);
        write_materials(opened, edited, path, root);
        write_instances(opened, edited, root);
    });
}

TomlValue& EditedFile::material_table(const Scene& edited, uint32_t material) {
    for (const auto& [index, edited_index] : match_materials(opened.scene, edited)) {
        if (edited_index == material) return table_of_material(opened, index, path, root);
    }
    throw Error("the material is in no object");
}

SceneText EditedFile::text() const {
    TomlValue sorted = root;
    sort_in_new_sections(sorted);
    return {path, format_document(sorted)};
}

}  // namespace rayscope::exporting

namespace rayscope {

void save_scene(const std::filesystem::path& target, const SceneSource& source, const Scene& edited) {
    if (extension_of(target) != ".toml") throw Error("{}: the name of a scene file must end in .toml", target.string());
    check_writable(target);
    const import::Source saved{target, exporting::EditedFile(source, edited, target).text().bytes};
    exporting::check_loads(saved, edited);
    write_file(target, saved.bytes);
}

}  // namespace rayscope

#include <utility>

#include "import/limits.hpp"
#include "import/postprocess.hpp"
#include "import/toml/sections.hpp"
#include "scene/transforms.hpp"

// The keys that refer to one part of a model: `override` changes a material, `move` changes an instance, and `follow`
// attaches a light or a camera to one of the model's own.
namespace rayscope::import {
namespace {

uint32_t read_index(const Value& value, size_t count) {
    if (count == 0) value.fail("has nothing to choose from");
    return value.integer({0, count - 1.0});
}

uint32_t read_optional_index(Table& table, std::string_view key, size_t count) {
    const auto value = table.find(key);
    if (!value && count == 0) table.fail(fmt::format("has no {} to choose", key));
    return value ? read_index(*value, count) : 0;
}

/// Reads the choice of one of `count` items. `index` is filled from `list_names` when it is first needed, so that each
/// further choice takes no time in proportion to the model's size.
uint32_t read_name_or_index(const Value& value, size_t count, NameIndex& index,
                            const std::function<std::vector<std::string>()>& list_names) {
    if (!value.is_text()) return read_index(value, count);
    if (index.empty()) {
        const std::vector<std::string> names = list_names();
        for (uint32_t i = 0; i < names.size(); ++i) index[names[i]].push_back(i);
    }
    const std::string name = value.text();
    const auto found = index.find(name);
    if (found == index.end()) {
        value.fail(fmt::format("is \"{}\", which the model lacks{}", name, suggestion(name, list_names())));
    }
    const std::vector<uint32_t>& items = found->second;
    if (items.size() > 1) {
        value.fail(fmt::format("is the name of {}; give a number, such as {} for the first", items.size(), items[0]));
    }
    return items[0];
}

template <class Item>
Item read_followed(Table& table, const SceneFile& file, std::vector<Item> Prototype::*list) {
    Origin origin{read_index(table.require("object"), file.objects.size())};
    const PlacedObject& object = file.objects[origin.object];
    if (!object.model) table.require("object").fail("is a shape, and must be a model");
    const std::vector<Item>& items = object.model->prototype.*list;
    origin.copy = read_optional_index(table, "copy", object.placements.size());
    origin.index = read_optional_index(table, "index", items.size());
    return placed(items[origin.index], object.placements[origin.copy], origin);
}

/// Applies `change` to one instance of an object that needs doubles. The instance may come from far away, so its
/// position is computed anew instead of being taken from the rounded transform.
void move_in_doubles(const PlacedObject& object, Origin origin, const glm::dmat4& change, uint32_t index,
                     Scene& scene) {
    const glm::dmat4 placement = object.placements.in_scene(origin.copy);
    const auto move = [&](mat4& transform, glm::dvec4 position) {
        glm::dmat4 exact = transform;
        exact[3] = position;
        transform = change * exact;
    };
    const mat4 in_model = object.model ? object.model->prototype.instances[origin.index].transform : mat4(1);
    move(scene.instances[index].transform, placement * glm::dvec4(in_model[3]));
    if (const auto moving = scene.animation.find_instance(index)) {
        move(scene.animation.instances[*moving].placement, placement[3]);
    }
}

std::optional<uint32_t> find_labelled(const Scene& scene, Origin origin) {
    const auto label = std::ranges::lower_bound(scene.labels, origin, {}, &InstanceLabel::origin);
    if (label == scene.labels.end() || label->origin != origin) return std::nullopt;
    return label - scene.labels.begin();
}

}  // namespace

std::vector<std::string> node_names_of(const LoadedModel& model, const Scene& scene) {
    std::vector<std::string> names;
    names.reserve(model.prototype.labels.size());
    for (const InstanceLabel& label : model.prototype.labels) {
        names.push_back(label.node_name == InstanceLabel::unnamed ? "" : scene.node_names[label.node_name]);
    }
    return names;
}

std::vector<std::string> material_names_of(const LoadedModel& model, const Scene& scene) {
    std::vector<std::string> names(model.material_count);
    for (size_t i = 0; i < names.size(); ++i) names[i] = scene.materials[model.first_material + i].name;
    return names;
}

void read_override(Table& table, const Source& source, SceneFile& file) {
    const auto found = file.models.find(read_model_choice(table, source).key());
    if (found == file.models.end())
        table.require("model").fail("is in no object with this scene, animation and variant");
    const LoadedModel& model = *found->second;
    const uint32_t index = model.first_material + read_name_or_index(table.require("material"), model.material_count,
                                                                     file.material_indices[&model], [&] {
                                                                         return material_names_of(model, file.scene);
                                                                     });
    if (const auto textures = table.find("textures")) read_changed_textures(*textures, source, index, file.scene);
    read_material_fields(table, file.scene.materials[index]);
    file.overridden.push_back(index);
}

glm::dmat4 PlacedObject::space_of_moves(uint32_t copy) const {
    if (rank_of(mat3(placements[copy])) != Rank::full) return translation_by(-placements.scene_offset);
    return placements.in_scene(copy) * translation_by(-placements.model_offset);
}

std::vector<uint32_t> read_hidden_nodes(const Value& list, SceneFile& file) {
    const LoadedModel& model = *file.objects.back().model;
    std::vector<uint32_t> nodes;
    for (const Value& node : list.list(0, max_instances)) {
        nodes.push_back(read_name_or_index(node, model.prototype.labels.size(), file.node_indices[&model],
                                           [&] { return node_names_of(model, file.scene); }));
    }
    return nodes;
}

void hide_from_camera(SceneFile& file) {
    Scene& scene = file.scene;
    std::map<uint32_t, uint32_t> meshes, materials;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        if (scene.objects[scene.labels[i].origin.object].is_visible_to_camera) continue;
        const auto [copy, is_new] = meshes.try_emplace(scene.instances[i].mesh, scene.meshes.size());
        scene.instances[i].mesh = copy->second;
        if (!is_new) continue;
        for (Part& part : scene.meshes.emplace_back(Mesh(scene.meshes[copy->first])).parts) {
            const auto [material, is_first] = materials.try_emplace(part.material, scene.materials.size());
            if (is_first)
                scene.materials.emplace_back(Material(scene.materials[part.material])).hidden_from_camera = true;
            file.copied_materials[material->second] = std::exchange(part.material, material->second);
        }
    }
}

void read_move(Table& table, SceneFile& file) {
    PlacedObject& object = file.objects.back();
    Origin origin{static_cast<uint32_t>(file.objects.size() - 1),
                  read_optional_index(table, "copy", object.placements.size())};
    if (object.model && (table.find("node") || object.model->prototype.instances.size() != 1)) {
        const LoadedModel& model = *object.model;
        origin.index = read_name_or_index(table.require("node"), model.prototype.labels.size(),
                                          file.node_indices[&model], [&] { return node_names_of(model, file.scene); });
    }
    object.moves.push_back({origin, read_transform(table)});
}

void apply_moves(SceneFile& file) {
    if (std::ranges::all_of(file.objects, [](const PlacedObject& object) { return object.moves.empty(); })) return;
    // A move applies to the instance as the viewer showed it when the move was saved, which is after any repair.
    Scene& scene = file.scene;
    repair(scene);
    for (const PlacedObject& object : file.objects) {
        std::map<uint32_t, glm::dmat4> exact_changes;
        for (const auto& [origin, offset] : object.moves) {
            const auto index = find_labelled(scene, origin);
            if (!index) continue;
            const glm::dmat4 space = object.space_of_moves(origin.copy);
            const glm::dmat4 change = space * object.placements.used(offset) * glm::inverse(space);
            if (object.placements.precision == Precision::doubles) {
                glm::dmat4& total = exact_changes.try_emplace(*index, 1).first->second;
                total = change * total;
                continue;
            }
            const auto move = [&](mat4& transform) { transform = change * glm::dmat4(transform); };
            move(scene.instances[*index].transform);
            if (const auto moving = scene.animation.find_instance(*index))
                move(scene.animation.instances[*moving].placement);
        }
        for (const auto& [index, change] : exact_changes) {
            move_in_doubles(object, scene.labels[index].origin, change, index, scene);
        }
    }
}

void read_follow(Table& table, const SceneFile& file, Light& light) {
    const Light followed = read_followed(table, file, &Prototype::lights);
    light.position = followed.position;
    light.direction = followed.direction;
    light.mount = followed.mount;
}

void read_follow(Table& table, const SceneFile& file, Camera& camera) {
    const Camera followed = read_followed(table, file, &Prototype::cameras);
    camera.position = followed.position;
    camera.target = followed.target;
    camera.up = followed.up;
    camera.mount = followed.mount;
}

}  // namespace rayscope::import

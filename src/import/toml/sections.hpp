#pragma once

#include "import/toml/scene_file.hpp"
#include "import/toml/table.hpp"

/// The readers of a scene file's sections. `source` is the scene file, and the paths of other files are relative to it.
namespace rayscope::import {

/// Reads the `material` table. The scene must have no materials yet.
void read_materials(const Value& section, const Source& source, SceneFile& file);

/// The index in the scene of the material of that table which the value names.
uint32_t named_material(const Value& value, const SceneFile& file);

/// Sets those of the material's numbers, colours and flags that the table gives.
void read_material_fields(Table& table, Material& material);

/// Reads the `textures` of an override, in which `false` removes a texture.
void read_changed_textures(const Value& textures, const Source& source, uint32_t material, Scene& scene);

/// Reads the `object` list. The cameras and lights of models are added after those that the scene already has.
void read_objects(const Value& section, const Source& source, std::optional<glm::dvec3> world_offset, SceneFile& file);

/// Gives the scene its world offset, which is chosen here unless it is given, and prepares the placements for it. There
/// is one prototype for each object.
void recentre_objects(std::span<const Prototype> prototypes, std::optional<glm::dvec3> world_offset, SceneFile& file);

struct Shape {
    int64_t triangles = 0;  ///< an estimate, for checking the limit before the shape is made
    std::function<Geometry()> make;
};

/// Reads the keys of a built-in shape.
Shape read_shape(Table& object);

/// Reads the keys `model`, `scene`, `animation` and `variant`, without loading the model.
LoadedModel read_model_choice(Table& table, const Source& source);

/// Reads the keys `scale`, `rotate` and `translate`, or the key `matrix`.
FileTransform read_transform(Table& table);

/// Reads where the copies of an object go. The object's own transform is applied first, then that of each of its
/// `instances`, and then the offset of each cell of its `grid`.
void read_placements(Table& table, PlacedObject& object);

/// Reads one entry of `override`. The objects must have been read.
void read_override(Table& table, const Source& source, SceneFile& file);

/// Reads one entry of the last object's `move`.
void read_move(Table& table, SceneFile& file);

/// Reads the last object's `hide`, and returns the indices of those nodes in its model.
std::vector<uint32_t> read_hidden_nodes(const Value& list, SceneFile& file);

/// Gives the objects that the camera must not see their own meshes and materials. The overrides must have been read.
void hide_from_camera(SceneFile& file);

/// Carries out the moves of all objects.
void apply_moves(SceneFile& file);

/// Reads the `follow` key of a light or a camera. The objects must have been read.
void read_follow(Table& table, const SceneFile& file, Light& light);
void read_follow(Table& table, const SceneFile& file, Camera& camera);

/// The names of a model's instances and of its materials, by which `move` and `override` can choose them.
std::vector<std::string> node_names_of(const LoadedModel& model, const Scene& scene);
std::vector<std::string> material_names_of(const LoadedModel& model, const Scene& scene);

}  // namespace rayscope::import

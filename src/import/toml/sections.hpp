#pragma once

#include "import/toml/scene_file.hpp"
#include "import/toml/table.hpp"

/// The readers of a scene file's sections. `path` is the scene file, which other files are relative to.
namespace rayscope::import {

/// The table `material`. The scene must have no materials yet.
void read_materials(const Value& section, const std::filesystem::path& path, SceneFile& file);

/// Changes the material's numbers, colours and flags that the table has.
void read_material_fields(Table& table, Material& material);

/// The list `object`. The cameras and lights of models follow those that the scene has.
void read_objects(const Value& section, const std::filesystem::path& path, SceneFile& file);

struct Shape {
    int64_t triangles = 0;  ///< about
    std::function<Geometry()> make;
};

/// The keys of a built-in shape.
Shape read_shape(Table& object);

/// The keys `model`, `scene` and `animation`. Nothing is loaded.
LoadedModel read_model_choice(Table& table, const std::filesystem::path& path);

/// The keys `scale`, `rotate` and `translate`, or `matrix`.
mat4 read_transform(Table& table);

/// Where the copies of an object go: its transform, within each of its `instances`, in each cell of its `grid`.
void read_placements(Table& table, PlacedObject& object);

/// An entry of `override`, after the objects.
void read_override(Table& table, const std::filesystem::path& path, SceneFile& file);

/// An entry of the last object's `move`.
void read_move(Table& table, SceneFile& file);

/// Carries out the moves of all objects.
void apply_moves(SceneFile& file);

/// The key `follow` of a light or a camera, after the objects.
void read_follow(Table& table, const SceneFile& file, Light& light);
void read_follow(Table& table, const SceneFile& file, Camera& camera);

/// The names of what `move` and `override` can choose in a model.
std::vector<std::string> node_names_of(const LoadedModel& model, const Scene& scene);
std::vector<std::string> material_names_of(const LoadedModel& model, const Scene& scene);

}  // namespace rayscope::import

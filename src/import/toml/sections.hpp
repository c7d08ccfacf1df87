#pragma once

#include <map>

#include "import/toml/table.hpp"

/// The readers of a scene file's sections. `file` is the scene file, which other files are relative to.
namespace rayscope::import {

/// Indices into Scene::materials.
using MaterialNames = std::map<std::string, uint32_t>;

/// The table `material`. The scene must have no materials yet.
MaterialNames read_materials(const Value& section, const std::filesystem::path& file, Scene& scene);

/// The list `object`. The cameras and lights of models follow those that the scene has.
void read_objects(const Value& section, const std::filesystem::path& file, const MaterialNames& materials,
                  Scene& scene);

/// The keys of a built-in shape.
Geometry read_shape(Table& object);

/// Where the copies of an object go: its transform, within each of its `instances`, in each cell of its `grid`.
std::vector<mat4> read_placements(Table& object);

}  // namespace rayscope::import

#pragma once

#include <map>

#include "import/load.hpp"
#include "import/source.hpp"
#include "import/toml/prototype.hpp"

namespace rayscope::import {

/// The newest version of docs/scene-format.md. What an older version means never changes.
inline constexpr int scene_file_version = 1;

/// A model file, which all objects that name it with the same options share.
struct LoadedModel {
    std::filesystem::path file;
    LoadOptions options;
    std::filesystem::path real_file;  ///< with links resolved
    Prototype prototype;
    uint32_t first_material = 0;
    uint32_t material_count = 0;
};

inline bool is_same_model(const LoadedModel& a, const LoadedModel& b) {
    return a.real_file.native() == b.real_file.native() && a.options == b.options;
}

/// An entry of an object's `move`.
struct Move {
    Origin origin;
    mat4 offset;
};

struct PlacedObject {
    std::shared_ptr<const LoadedModel> model;  ///< null for a shape
    Placements placements;
    std::vector<mat4> stated;  ///< the transform in each copy's own table; empty where a grid makes the copies
    std::vector<Move> moves;

    /// The space in which a copy's moves are given: the model's, or the world's where that has been flattened.
    glm::dmat4 space_of_moves(uint32_t copy) const;
};

/// A scene that is not finished yet, and which part of the file made each part of it.
struct SceneFile {
    Scene scene;
    std::map<std::string, uint32_t> materials;  ///< of the table `material`, their indices in the scene
    std::vector<uint32_t> overridden;           ///< the material of each `override`
    std::vector<PlacedObject> objects;
};

SceneFile read_scene_file(const Source& source);

/// That of scenes/default.toml, which is embedded in the program.
Source default_scene_source();

}  // namespace rayscope::import

#pragma once

#include <map>

#include "import/load.hpp"
#include "import/reader.hpp"
#include "scene/scene.hpp"

namespace rayscope::import {

/// What each copy of a shape or a model adds to the scene. The meshes, materials and nodes that all copies share are in
/// the scene already.
struct Prototype {
    std::vector<Instance> instances;
    std::vector<InstanceLabel> labels;
    std::vector<MovingInstance> moving;
    std::vector<Light> lights;
    std::vector<Camera> cameras;
    glm::dvec3 world_offset{0};  ///< the model's own, to which all of the above are relative
    Box bounds;                  ///< roughly those of its instances
};

/// A transform of a scene file, composed in each Precision.
struct FileTransform {
    mat4 rounded{1};
    glm::dmat4 exact{1};
};

/// The transforms of an object's copies. Those of a grid are computed on demand, because there may turn out to be too
/// many to store.
struct Placements {
    std::vector<FileTransform> cell;
    glm::uvec3 count{1};
    glm::dvec3 step{0};

    // recentre_objects sets these.
    Precision precision = Precision::floats;
    glm::dvec3 model_offset{0}, scene_offset{0};

    size_t size() const { return cell.size() * count.x * count.y * count.z; }

    /// From the coordinates of the model's file to those of the scene file.
    glm::dmat4 in_file(size_t copy) const;

    /// From the prototype to the scene, which both have lost their world offsets.
    glm::dmat4 in_scene(size_t copy) const;
    mat4 operator[](size_t copy) const { return in_scene(copy); }

    /// The version of one of the object's transforms that loading uses.
    glm::dmat4 used(const FileTransform& transform) const {
        return precision == Precision::doubles ? transform.exact : glm::dmat4(transform.rounded);
    }
};

/// Moves everything that the copies of a loaded model share into the scene, and returns the rest.
Prototype merge_model(Scene model, Scene& scene);

void place_instances(const Prototype& prototype, const Placements& placements, uint32_t object, Scene& scene);

/// Returns a prototype's light or camera as it is in one copy of an object.
Light placed(Light light, const mat4& placement, Origin origin);
Camera placed(Camera camera, const mat4& placement, Origin origin);

/// The newest version of the format in docs/scene-format.md. The meaning of an older version never changes.
inline constexpr int scene_file_version = 1;

/// A model file. All objects that name the same file with the same options share it.
struct LoadedModel {
    std::filesystem::path file;
    LoadOptions options;
    std::filesystem::path real_file;  ///< the path with links resolved
    Prototype prototype;
    uint32_t first_material = 0;
    uint32_t material_count = 0;
    std::vector<std::string> variants;

    /// Equal for all objects that share the model.
    using Key = std::pair<std::string, LoadOptions>;
    Key key() const { return {real_file, options}; }
};

/// The indices at which each name occurs in a list of names.
using NameIndex = std::map<std::string, std::vector<uint32_t>>;

/// An entry of an object's `move`.
struct Move {
    Origin origin;
    FileTransform offset;
};

struct PlacedObject {
    std::shared_ptr<const LoadedModel> model;  ///< null for a shape
    Placements placements;
    /// The transform that is written in each copy's own table. It is empty if a grid makes the copies.
    std::vector<FileTransform> own_transforms;
    std::vector<Move> moves;

    /// The transform to the scene from the space in which a copy's moves are given. That is the space of the model's
    /// file, unless the copy is flattened; then it is that of the scene file.
    glm::dmat4 space_of_moves(uint32_t copy) const;
};

/// A scene that has not been post-processed yet, with a record of which part of the file made each part of it. Saving
/// uses that record.
struct SceneFile {
    Scene scene;
    std::map<std::string, uint32_t> materials;  ///< the index in the scene of each named material
    std::vector<uint32_t> overridden;           ///< the material that each `override` changes
    std::vector<PlacedObject> objects;
    std::map<LoadedModel::Key, std::shared_ptr<const LoadedModel>> models;
    /// The names in those models whose nodes a `move`, or whose materials an `override`, has chosen by name.
    std::map<const LoadedModel*, NameIndex> node_indices, material_indices;
    /// An object that is hidden from the camera has copies of its materials. This maps each to its original.
    std::map<uint32_t, uint32_t> copied_materials;
};

/// `world_offset` replaces the one that the scene would get by itself.
SceneFile read_scene_file(const Source& source, std::optional<glm::dvec3> world_offset = std::nullopt);

/// Reads the file and finishes the scene.
Scene load_scene_file(const Source& source, std::optional<glm::dvec3> world_offset = std::nullopt);

/// The text of scenes/default.toml, which is embedded in the program.
Source default_scene_source();

}  // namespace rayscope::import

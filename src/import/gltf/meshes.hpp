#pragma once

#include <map>

#include "import/gltf/primitives.hpp"
#include "import/image_table.hpp"

namespace rayscope::import::gltf {

/// Adds to a scene the meshes and materials that its nodes use, each once.
class MeshTable {
public:
    MeshTable(const Document& document, const std::vector<mat4>& world_transforms, Scene& scene)
        : document_(document), world_transforms_(world_transforms), scene_(scene) {}

    /// The index of the node's mesh in the node's pose. A skinned mesh is in the world's space.
    uint32_t add(const tinygltf::Node& node);

    /// Decodes the geometry and the images of all that was added.
    void decode();

private:
    using PoseKey = std::pair<int, std::vector<double>>;  ///< skin and morph weights

    struct PendingGeometry {
        int mesh;
        int primitive;
        const Pose* pose;
    };

    const Pose& pose_for(const PoseKey& key);
    uint32_t add_geometry(int mesh, int primitive, const Pose& pose);
    uint32_t add_material(int index);

    const Document& document_;
    const std::vector<mat4>& world_transforms_;
    Scene& scene_;
    ImageTable images_;
    std::vector<PendingGeometry> pending_;
    uint64_t corner_count_ = 0;
    std::map<PoseKey, Pose> poses_;
    std::map<std::pair<int, const Pose*>, uint32_t> meshes_;
    std::map<std::string, uint32_t> geometries_;
    std::map<int, uint32_t> materials_;
};

}  // namespace rayscope::import::gltf

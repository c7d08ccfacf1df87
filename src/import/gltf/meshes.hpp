#pragma once

#include <map>

#include "import/gltf/animations.hpp"
#include "import/gltf/primitives.hpp"
#include "import/image_table.hpp"

namespace rayscope::import::gltf {

/// Adds to a scene the meshes, skins and materials that its nodes use, each once.
class MeshTable {
public:
    /// The scene's animation has the nodes' transforms, and `moving` says which of them change.
    MeshTable(const Document& document, const Clip& clip, const std::vector<bool>& moving, Scene& scene)
        : document_(document), clip_(clip), moving_(moving), scene_(scene) {}

    /// The index of the node's mesh in the node's pose. A skinned mesh is in the world's space.
    uint32_t add(int node);

    /// Decodes the geometry and the images of all that was added.
    void decode();

private:
    /// How a node deforms its mesh.
    struct Pose {
        Deformation deformation;
        bool skin_moves = false;
    };

    struct PendingGeometry {
        int mesh;
        int primitive;
        const Pose* pose;
    };

    const Pose& pose_for(int node);
    uint32_t add_skin(int index);
    uint32_t add_geometry(int mesh, int primitive, const Pose& pose);
    uint32_t add_material(int index);

    /// Returns the geometry's deformation, if it moves.
    std::optional<Deformation> decode_geometry(uint32_t index);

    const Document& document_;
    const Clip& clip_;
    const std::vector<bool>& moving_;
    Scene& scene_;
    ImageTable images_;
    std::vector<PendingGeometry> pending_;
    uint64_t corner_count_ = 0, vertex_count_ = 0, displacement_count_ = 0;
    std::map<std::tuple<int, std::vector<double>, int>, Pose> poses_;  ///< by skin, weights and the node that morphs
    std::map<std::pair<int, const Pose*>, uint32_t> meshes_;
    std::map<std::string, uint32_t> geometries_;
    std::map<int, uint32_t> skins_, materials_;
};

}  // namespace rayscope::import::gltf

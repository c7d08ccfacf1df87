#pragma once

#include <map>

#include "import/gltf/document.hpp"
#include "import/gltf/nodes.hpp"
#include "import/image_table.hpp"

namespace rayscope::import::gltf {

/// Reads `materials[index]`, or returns glTF's default material for -1. Its textures refer to `images`, and warnings go
/// to `scene`.
Material read_material(const Document& document, int index, const Clip& clip, ImageTable& images, Scene& scene);

struct Primitive {
    Geometry geometry;
    std::optional<Rig> rig;  ///< present if morph targets or a skin deform it
};

bool has_triangles(const tinygltf::Primitive& primitive);

/// Reads a list, strip or fan of triangles, and puts it in the given pose. `morphs` says whether the morph weights are
/// animated. If they are not, the targets whose weight is 0 are not read.
Primitive read_primitive(const Document& document, const tinygltf::Primitive& primitive, const RigPose& pose,
                         bool morphs);

/// Adds the meshes, skins and materials that a file's nodes use to a scene, each only once.
class MeshTable {
public:
    /// The scene's animation must already hold the nodes' transforms. `moving` says which of them change over time.
    /// `variant` is the index of the material variant to apply.
    MeshTable(const Document& document, const Clip& clip, const std::vector<bool>& moving, std::optional<int> variant,
              Scene& scene)
        : document_(document), clip_(clip), moving_(moving), variant_(variant), scene_(scene) {}

    /// Returns the index in the scene of the node's mesh, deformed as that node asks. A skinned mesh is in world space.
    uint32_t add(int node);

    /// These decode everything that was added, in parallel.
    void decode_geometries();
    void decode_images() { images_.decode_into(scene_); }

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

    /// The index in the file of the primitive's material. That is its own, unless the variant gives it another.
    int material_of(const tinygltf::Primitive& primitive) const;

    /// Returns the geometry's deformation, if it moves.
    std::optional<Deformation> decode_geometry(uint32_t index);

    const Document& document_;
    const Clip& clip_;
    const std::vector<bool>& moving_;
    std::optional<int> variant_;
    Scene& scene_;
    ImageTable images_;
    std::vector<PendingGeometry> pending_;
    uint64_t corner_count_ = 0, vertex_count_ = 0, displacement_count_ = 0;
    /// The key is the skin, the morph weights, and the node if those weights are animated.
    std::map<std::tuple<int, std::vector<double>, int>, Pose> poses_;
    std::map<std::pair<int, const Pose*>, uint32_t> meshes_;
    std::map<std::string, uint32_t> geometries_;
    std::map<int, uint32_t> skins_, materials_;
};

}  // namespace rayscope::import::gltf

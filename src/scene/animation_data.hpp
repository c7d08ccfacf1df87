#pragma once

#include <optional>

#include "scene/curve.hpp"
#include "scene/rig.hpp"

namespace rayscope {

/// A node's place within its parent.
struct NodePlace {
    vec3 translation{0};
    vec4 rotation{0, 0, 0, 1};  ///< a quaternion (x, y, z, w) of any length
    vec3 scale{1};

    mat4 matrix() const;
};

/// A node with curves, each of which replaces a part of `place`.
struct AnimatedNode {
    uint32_t node = 0;
    NodePlace place;
    Curve translation, rotation, scale;
};

/// A node that has a parent, and moves by its own curves or with an ancestor.
struct NodeLink {
    uint32_t node = 0;
    uint32_t parent = 0;
    std::optional<mat4> fixed;  ///< its place within the parent, if it has no curves
};

/// An instance whose transform is placement * the node's * within_node.
struct MovingInstance {
    uint32_t instance = 0;
    uint32_t node = 0;
    mat4 placement{1};
    std::optional<mat4> within_node;
    vec3 reach{0};  ///< of its mesh
};

struct Skin {
    std::vector<uint32_t> nodes;
    std::vector<mat4> inverse_binds;

    std::vector<mat4> joints(std::span<const mat4> transforms) const;
};

/// A geometry whose vertices move.
struct Deformation {
    uint32_t geometry = 0;
    std::shared_ptr<const Rig> rig;
    std::optional<uint32_t> skin;
    std::vector<float> morph_weights;  ///< in the current pose
    Curve morph_curve;
    float limit = 0;  ///< on its coordinates, which keeps its instances within max_coordinate
};

/// What animation.hpp works on. A node is an index into `transforms`, and all copies of a model share its nodes.
struct Animation {
    float duration = 0;
    std::vector<mat4> transforms;  ///< in the current pose, from each node's space to its model's
    std::vector<AnimatedNode> nodes;
    std::vector<NodeLink> links;            ///< parents first
    std::vector<MovingInstance> instances;  ///< in the order of the scene's
    std::vector<Skin> skins;
    std::vector<Deformation> deformations;  ///< in the order of the scene's geometries

    RigPose pose_of(const Deformation& deformation) const;

    /// Where an instance or a geometry is in the lists above, if it moves.
    std::optional<size_t> find_instance(uint32_t instance) const;
    std::optional<size_t> find_deformation(uint32_t geometry) const;
};

}  // namespace rayscope

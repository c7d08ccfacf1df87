#pragma once

#include <map>

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

struct NodeCurves {
    Curve translation, rotation, scale, weights, visibility;
};

/// The curves of KHR_animation_pointer, by their JSON pointers.
using Pointers = std::map<std::string, Curve>;

/// The curves of the animations that were chosen to play.
struct Clip {
    std::map<int, NodeCurves> nodes;
    Pointers pointers;  ///< to anything but nodes
    float duration = 0;

    /// Those that start with the prefix, without it.
    Pointers pointers_below(const std::string& prefix) const;
};

/// `choice` is an animation's index or name. Without a choice, all animations play together, unless two of them animate
/// the same property of a node; then only the first plays.
Clip read_clip(const Document& document, const std::optional<std::string>& choice, Scene& scene);

/// Stores the transform of every node in `animation`, with the curves that move them. Returns for each node whether it
/// moves. Throws if nodes form a cycle, or if a node has two parents.
///
/// With a `world_offset`, the transforms are composed in doubles, and one more node subtracts the offset from all
/// roots.
std::vector<bool> read_nodes(const tinygltf::Model& model, const Clip& clip, std::optional<glm::dvec3> world_offset,
                             Animation& animation);

/// Lists the nodes of a scene, each before its children. `choice` is a scene's index or name.
std::vector<int> nodes_of_scene(const tinygltf::Model& model, const std::optional<std::string>& choice);

/// Returns for each node whether its mesh and its light are shown. With KHR_node_visibility, a node can hide itself and
/// all nodes below it. One whose visibility is animated counts as shown.
std::vector<bool> visible_nodes(const tinygltf::Model& model, const Clip& clip);

/// The number of instances of its mesh that the node makes.
size_t instance_count(const tinygltf::Model& model, const tinygltf::Node& node);

/// The transforms of the node's instances relative to the node, from EXT_mesh_gpu_instancing. Without that extension,
/// there is one, which changes nothing.
std::vector<NodeTransform> instance_transforms(const Document& document, const tinygltf::Node& node);

}  // namespace rayscope::import::gltf

#pragma once

#include "import/gltf/animations.hpp"

namespace rayscope::import::gltf {

/// Gives `animation` the transform of every node in the file, and what moves them. Returns which of them move. Refuses
/// a cycle, and a node with two parents.
std::vector<bool> read_nodes(const tinygltf::Model& model, const Clip& clip, Animation& animation);

/// The nodes of a scene, each before its children. `choice` is a scene's index or name.
std::vector<int> nodes_of_scene(const tinygltf::Model& model, const std::optional<std::string>& choice);

/// How many times the node places its mesh.
size_t instance_count(const tinygltf::Model& model, const tinygltf::Node& node);

/// The transforms of EXT_mesh_gpu_instancing, relative to the node; without it, the identity alone.
std::vector<mat4> instance_transforms(const Document& document, const tinygltf::Node& node);

}  // namespace rayscope::import::gltf

#pragma once

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

/// Of every node in the file. Refuses a cycle, and a node with two parents.
std::vector<mat4> world_transforms(const tinygltf::Model& model);

/// The nodes of a scene, each before its children. `choice` is a scene's index or name.
std::vector<int> nodes_of_scene(const tinygltf::Model& model, const std::optional<std::string>& choice);

/// The transforms of EXT_mesh_gpu_instancing, relative to the node; without it, the identity alone.
std::vector<mat4> instance_transforms(const Document& document, const tinygltf::Node& node);

}  // namespace rayscope::import::gltf

#pragma once

#include "import/gltf/nodes.hpp"

/// KHR_animation_pointer, for the values of materials, lights and cameras.
namespace rayscope::import::gltf {

/// The number of floats in the value that a JSON pointer names, or 0 if that cannot be animated.
size_t width_of_pointer(std::string_view pointer);

/// Each gives the item an animator, unless there are no pointers. They are relative to the item.
void animate_by(const Pointers& pointers, const tinygltf::Material& source, Material& material);
void animate_by(const Pointers& pointers, const tinygltf::Light& source, Light& light);
void animate_by(const Pointers& pointers, Camera& camera);

}  // namespace rayscope::import::gltf

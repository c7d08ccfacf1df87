#pragma once

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

/// How a node deforms its mesh.
struct Pose {
    std::vector<double> morph_weights;
    std::vector<mat4> joints;  ///< from the mesh's space to the world's; empty without a skin
};

bool has_triangles(const tinygltf::Primitive& primitive);

/// The triangles of a list, strip or fan, in the given pose.
Geometry read_primitive(const Document& document, const tinygltf::Primitive& primitive, const Pose& pose);

}  // namespace rayscope::import::gltf

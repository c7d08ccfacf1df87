#pragma once

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

struct Primitive {
    Geometry geometry;
    std::optional<Rig> rig;  ///< if anything deforms it
};

bool has_triangles(const tinygltf::Primitive& primitive);

/// The triangles of a list, strip or fan, in the given pose. Unless `morphs` says that its weights change, the rig
/// lacks the morph targets whose weight is 0.
Primitive read_primitive(const Document& document, const tinygltf::Primitive& primitive, const RigPose& pose,
                         bool morphs);

}  // namespace rayscope::import::gltf

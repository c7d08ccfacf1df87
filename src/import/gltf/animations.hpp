#pragma once

#include <map>

#include "import/gltf/document.hpp"

namespace rayscope::import::gltf {

struct NodeCurves {
    Curve translation, rotation, scale, weights;
};

/// The animations that play.
struct Clip {
    std::map<int, NodeCurves> nodes;
    float duration = 0;
};

/// `choice` is an animation's index or name. Without one, all play together, or the first alone if two of them animate
/// the same thing.
Clip read_clip(const Document& document, const std::optional<std::string>& choice, Scene& scene);

}  // namespace rayscope::import::gltf

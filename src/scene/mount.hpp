#pragma once

#include "core/math.hpp"

namespace rayscope {

/// One of the instances, lights or cameras that a scene file's object places. A model opened by itself is object 0.
struct Origin {
    uint32_t object = 0;
    uint32_t copy = 0;   ///< among the object's `instances` and `grid`
    uint32_t index = 0;  ///< among those of the model

    auto operator<=>(const Origin&) const = default;
};

/// Ties a light or a camera to an animated node, along whose -Z it points.
struct Mount {
    uint32_t node = 0;  ///< index into Animation::transforms
    mat4 placement{1};  ///< from the model's space to the world's
    Origin origin;
    float target_distance = 1;  ///< of a camera
    mat3 posed{0};              ///< place and directions as last posed, which tell whether the user has moved it since

    bool operator==(const Mount&) const = default;
};

}  // namespace rayscope

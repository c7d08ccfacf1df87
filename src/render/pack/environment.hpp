#pragma once

#include <vector>

#include "scene/lights.hpp"
#include "shared/lights.h"

namespace rayscope {

/// What an environment's source gives, before it is scaled and turned. A single colour has no map.
struct PackedMap {
    ivec2 size{0};
    std::vector<vec4> pixels;
    ivec2 cells{0};
    std::vector<gpu::Interval> intervals;  ///< how likely a cell is to be sampled: the rows', and then each row's own
    float mean_radiance = 0;
    std::optional<Light> sun;
};

PackedMap pack_map(const Environment& environment);

}  // namespace rayscope

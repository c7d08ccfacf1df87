#pragma once

#include <vector>

#include "image/image.hpp"
#include "shared/lights.h"

namespace rayscope {

/// How likely each cell of an equirectangular map is to be sampled.
struct MapDistribution {
    ivec2 cells{0};
    std::vector<gpu::Interval> intervals;  ///< the rows', and then each row's own
    float mean_radiance = 0;
};

MapDistribution distribution_of(const FloatImage& map);

}  // namespace rayscope

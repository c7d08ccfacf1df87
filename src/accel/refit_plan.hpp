#pragma once

#include <vector>

#include "core/math.hpp"
#include "shared/bvh.h"

namespace rayscope {

/// The order in which the device mends a BVH's boxes. A level needs only those before it.
struct RefitPlan {
    std::vector<glm::uvec2> nodes;     ///< an index, and a bit for each child whose box changes
    std::vector<uint32_t> level_ends;  ///< in `nodes`
};

/// For the boxes above the pairs and instances that move. `children` are each node's.
RefitPlan plan_refit(const std::vector<glm::uvec4>& children, const std::vector<gpu::Instance>& instances,
                     const std::vector<bool>& pair_moves, const std::vector<bool>& instance_moves);

}  // namespace rayscope

#pragma once

#include <vector>

#include "accel/bvh.hpp"
#include "shared/motion.h"

namespace rayscope {

/// When geometry moves, the BVH keeps its shape and only its boxes are computed again, which is called refitting. The
/// plan lists the nodes to refit in levels. A level depends only on earlier levels, so its nodes can be done in
/// parallel.
struct RefitPlan {
    std::vector<gpu::RefitEntry> entries;
    std::vector<uint32_t> level_ends;  ///< the index in `entries` at which each level ends
};

/// Plans the refit of all boxes above the leaves and instances that move. `children` holds the children of each node.
/// `instance_moves` has an entry for each placement.
RefitPlan plan_refit(std::span<const glm::uvec4> children, std::span<const LeafGroup> groups,
                     std::span<const Placement> placements, const std::vector<bool>& instance_moves);

}  // namespace rayscope

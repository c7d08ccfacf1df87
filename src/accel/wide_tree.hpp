#pragma once

#include "accel/binary_tree.hpp"

namespace rayscope {

struct WideTree {
    std::vector<gpu::FullNode> nodes;  ///< the root first
    Box bounds;
    int stack_size = 0;  ///< the most that a ray can need
};

/// Merges nodes so that the wide nodes' total area is least (Ylitie, Karras and Laine 2017). Unused children get
/// `filler`, which rounding may let a ray visit.
WideTree collapse(const BinaryTree& tree, uint32_t filler);

gpu::FullNode empty_node(uint32_t filler);

}  // namespace rayscope

#pragma once

#include "accel/wide_tree.hpp"

namespace rayscope {

/// Wide trees that are still apart in memory, where a child's index counts from its own tree's root.
struct Forest {
    /// The first holds the root. If there are more, its leaves are the others.
    std::vector<WideTree> trees;

    const Box& bounds() const { return trees[0].bounds; }
    size_t node_count() const;

    /// Joins them into `nodes`, from `first` on, and frees them.
    void move_into(std::span<gpu::FullNode> nodes, size_t first);
};

/// One BVH over `references`. Very many are first divided into clusters, whose trees are built side by side and within
/// the caches. `filler` is for unused children.
Forest build_forest(References references, std::span<const gpu::TrianglePair> pairs, uint32_t filler);

}  // namespace rayscope

#pragma once

#include "accel/splits.hpp"

namespace rayscope {

struct BinaryNode {
    Box box;
    uint32_t left = NONE;  ///< NONE in a leaf
    uint32_t right = 0;    ///< in a leaf, the reference's child

    bool is_leaf() const { return left == NONE; }
};

/// Node 0 is the root, and each leaf holds one reference. There may be unused nodes.
using BinaryTree = std::vector<BinaryNode>;

/// What the references of a tree, or of all the clusters of one, have in common.
struct TreeContext {
    std::span<const gpu::TrianglePair> pairs;  ///< that they refer to; without them there are no spatial splits
    float area = 0;                            ///< half that of their box
    double spare_share = 0;                    ///< of references, that spatial splits may add
};

TreeContext context_of(const References& references, std::span<const gpu::TrianglePair> pairs);

/// Splits by the surface area heuristic, and below `heuristic_depth` at the median.
/// The result does not depend on the number of threads. There must be at least one reference.
BinaryTree build_binary_tree(References references, const TreeContext& context, int heuristic_depth);

}  // namespace rayscope

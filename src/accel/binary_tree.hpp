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

/// With `pairs`, which the references then are to, it uses spatial splits. Below `heuristic_depth` it splits at the
/// median. The result does not depend on the number of threads. There must be at least one reference.
BinaryTree build_binary_tree(References references, std::span<const gpu::TrianglePair> pairs, int heuristic_depth);

}  // namespace rayscope

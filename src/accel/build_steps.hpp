#pragma once

#include "accel/bvh.hpp"
#include "accel/splits.hpp"

/// The three steps by which build_bvh makes one tree: build a binary tree from the top down, improve it by reinsertion,
/// and collapse it into a tree of four-wide nodes. No step's result depends on the number of threads.
///
/// All three minimise the surface area heuristic (SAH). The probability that a random ray meets a box is proportional
/// to the box's surface area, so the sum of the nodes' areas estimates the work of tracing a ray.
namespace rayscope {

struct BinaryNode {
    Box box;
    uint32_t left = NONE;  ///< NONE in a leaf
    uint32_t right = 0;    ///< in a leaf, the `child` of its reference

    bool is_leaf() const { return left == NONE; }
};

/// Node 0 is the root, and each leaf holds one reference. Some nodes may be unused.
using BinaryTree = std::vector<BinaryNode>;

/// What the top-down build needs to know about the whole set of references, also when it builds only a cluster of them.
struct BuildContext {
    /// The pairs that the references point to. It is empty for instances and clusters, which cannot be split spatially.
    std::span<const gpu::TrianglePair> pairs;
    float root_half_area = 0;
    double split_budget = 0;  ///< how many references spatial splits may add, as a fraction of the original number
};

BuildContext make_build_context(const References& references, std::span<const gpu::TrianglePair> pairs, bool may_split);

/// Splits nodes by the SAH down to `sah_depth`, and at the median below that. There must be at least one reference.
BinaryTree build_binary_tree(References references, const BuildContext& context, int sah_depth);

/// Moves subtrees to positions in the tree where they add less surface area.
void optimize_by_reinsertion(BinaryTree& tree);

struct WideTree {
    std::vector<gpu::FullNode> nodes;  ///< the root is first, and each node comes after its parent
    Box bounds;
    int stack_size = 0;  ///< the most traversal stack entries that a ray can need
};

/// Makes the four-wide tree of least total area that can be had by removing inner nodes of `tree`. Unused children are
/// as in empty_node.
WideTree collapse(const BinaryTree& tree, uint32_t filler);

}  // namespace rayscope

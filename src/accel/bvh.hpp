#pragma once

#include <span>
#include <vector>

#include "core/math.hpp"
#include "core/parallel.hpp"
#include "shared/bvh.h"

/// Builds the bounding volume hierarchy (BVH) that the kernels traverse. build_steps.hpp describes the method. The
/// device has a builder of its own, in render/device_builder.hpp, which is much quicker and makes a slower tree.
namespace rayscope {

/// Consecutive pairs of triangles.
struct LeafRange {
    uint32_t first = 0;  ///< a pair's index combined with CHILD_PAIR or CHILD_NON_OPAQUE_PAIR
    uint32_t count = 0;
    bool moves = false;  ///< a refit gives each piece of a split leaf the whole leaf's box, so these are best not split
};

/// Each group gets a bottom-level tree of its own. Group 0 is in world space.
using LeafGroup = std::vector<LeafRange>;

/// The roots come first among the nodes, so that the instances do not depend on how the trees were built. Node 0 is the
/// root of the top-level tree. Without placements there is no such tree, and only one group.
inline uint32_t root_of_group(uint32_t group, bool has_placements) {
    return has_placements ? group + 1 : 0;
}

/// An instance of a group other than group 0.
struct Placement {
    uint32_t group = 0;
    mat4 transform{1};
    uint32_t first_triangle = 0;  ///< in the scene's numbering of triangles
};

/// The kernels' records. Instance 0 stands for group 0, and placement i becomes instance i + 1.
LargeVector<gpu::Instance> make_instances(std::span<const Placement> placements);

struct BvhInput {
    /// The last pair must have no area, because the unused children of nodes refer to it.
    std::span<const gpu::TrianglePair> pairs;
    std::span<const LeafGroup> groups;
    std::span<const gpu::Instance> instances;
};

/// The same nodes in two layouts, so a node has the same index in both.
struct Bvh {
    LargeVector<gpu::FullNode> full_nodes;
    LargeVector<gpu::CompressedNode> compressed_nodes;
};

Bvh build_bvh(const BvhInput& input);

/// Builds a top-level tree over the instances after instance 0, with its root first. `group_bounds` has the box of each
/// group, and group 0 must be empty.
std::vector<gpu::FullNode> build_top_level(std::span<const gpu::Instance> instances, std::span<const Box> group_bounds,
                                           uint32_t filler);

/// Adds `offset` to each child that is a node.
void renumber_nodes(std::span<gpu::FullNode> nodes, uint32_t offset);

Box bounds_of(const gpu::FullNode& node);

/// A node whose four children are all unused. Each has an empty box and refers to `filler`. That must be a leaf that no
/// ray can hit, because rounding in the box test may let a ray enter even an empty box.
gpu::FullNode empty_node(uint32_t filler);

}  // namespace rayscope

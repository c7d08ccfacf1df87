#pragma once

// The records of the device's BVH builder, which render/device_builder.hpp describes. One run of the builder makes a
// forest, with one tree for each group of leaves.

#include "shared/bvh.h"

#define LEAVES_PER_RUN 32

/// The keys are sorted by this many bits at a time.
#define DIGIT_BITS 8
#define DIGIT_COUNT (1 << DIGIT_BITS)

#define MORTON_BITS 48

/// The most levels that a tree may have, because each leaves up to three entries on the traversal's stack.
#define MAX_TREE_HEIGHT (TREE_STACK_SIZE / 3)

BEGIN_RECORDS

/// Up to LEAVES_PER_RUN consecutive leaves of one tree. The runs are in the order of their trees.
typedef RECORD {
    uint first;  ///< encoded as a node's child
    uint count;
    uint tree;
    uint may_split;
}
LeafRun;
CHECK_SIZE(LeafRun, 16);

/// The bounds of a run or a tree, and the sum of its leaves' priorities for being split.
typedef RECORD {
    PackedFloat3 low;
    float priority;
    PackedFloat3 high;
    uint leaf_count;
}
LeafSummary;
CHECK_SIZE(LeafSummary, 32);

/// A subtree that has no parent yet. Its `id` is the index of an InnerNode, or CHILD_PAIR plus the index of a
/// reference. The references have this form too, but their `id` is the child that a node will hold.
typedef RECORD {
    PackedFloat3 low;
    uint id;
    PackedFloat3 high;
    uint tree;
}
Cluster;
CHECK_SIZE(Cluster, 32);

/// A node of the binary tree. Entry k of each array describes the best way in which its subtree can fill up to k + 1
/// children of a wide node, as in accel/collapse.cpp.
typedef RECORD {
    PackedFloat3 low;
    uint left;
    PackedFloat3 high;
    uint right;
    float costs[3];
    uint free_index;  ///< that of one of its references, at which no InnerNode is stored yet
    uint sizes[3];    ///< the number of wide nodes
    uint unused;
    uchar heights[4];     ///< in wide nodes
    uchar left_slots[4];  ///< how many of those children its left side gets; with 0, it is a wide node of its own
}
InnerNode;
CHECK_SIZE(InnerNode, 80);

/// What the host needs to know of a finished binary tree.
typedef RECORD {
    uint id;  ///< of its Cluster
    uint size, height;
    uint unused;
}
TreeRoot;
CHECK_SIZE(TreeRoot, 16);

/// A wide node that has yet to be written.
typedef RECORD {
    uint id;  ///< of its Cluster
    uint index;
    uint first_descendant;
    uint unused;
}
PendingNode;
CHECK_SIZE(PendingNode, 16);

END_RECORDS

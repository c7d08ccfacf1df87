#pragma once

#include "shared/types.h"

// A child is a node's index, or one of these kinds with the index in its low bits. The root is node 0.
#define CHILD_PAIR 0x80000000u
#define CHILD_MASKED_PAIR 0xA0000000u  // hits must pass an alpha test
#define CHILD_INSTANCE 0xC0000000u
#define CHILD_INDEX 0x1FFFFFFFu

/// The most stack entries that one tree can need. The builder sees to it.
#define TREE_STACK_SIZE 80

BEGIN_RECORDS

/// Four children. An unused one has an inside-out box.
typedef RECORD {
    float4 planes[6];  ///< low x, high x, low y, high y, low z, high z
    uint4 children;
    uint4 unused;  ///< fills the cache line
}
FullNode;
CHECK_SIZE(FullNode, 128);

/// A FullNode with each plane as a byte: origin + byte * step (Ylitie, Karras and Laine 2017).
typedef RECORD {
    float4 origin_step_x;
    uint4 planes_xy;         ///< low x, high x, low y, high y; child 0 is the lowest byte
    uint4 planes_z_step_yz;  ///< low z, high z, and two floats' bits
    uint4 children;
}
CompressedNode;
CHECK_SIZE(CompressedNode, 64);

/// Two triangles with a common edge: corners (0, 1, 2) and (3, 2, 1). A lone triangle repeats corner 2 as 3.
/// They take the slots 2 * index and 2 * index + 1 in all arrays of triangles.
typedef RECORD {
    float4 axis[3];  ///< the four x, the four y, the four z, so that a ray permutes axes by how it loads them
}
TrianglePair;
CHECK_SIZE(TrianglePair, 48);

/// Instance 0 is the identity, for the geometry that is stored in world space.
typedef RECORD {
    float4 to_object[3];  ///< rows
    float4 to_world[3];
    uint root;
    uint first_triangle;  ///< in the scene's numbering
    float handedness;     ///< -1 if the transform mirrors
    uint unused;
}
Instance;
CHECK_SIZE(Instance, 112);

/// Around a leaf's box, on an axis where it has this `reach` from the origin: covers the rounding in cutting a pair and
/// in the triangle test, and gives flat boxes a thickness. `size` is the longest side of the whole pair or instance.
SHARED_FUNCTION float leaf_margin(float size, float reach) {
    return 0x1p-21f * size + 1e-30f + 0x1p-22f * reach;
}

END_RECORDS

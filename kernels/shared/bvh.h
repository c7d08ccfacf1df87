#pragma once

// The BVH's layout. Only the builder, the refit and kernels/traversal/ depend on it.

#include "shared/geometry.h"

// A node's child is either the index of another node, or one of these kinds of leaf with an index in its low bits. The
// root is node 0.
#define CHILD_PAIR 0x80000000u
#define CHILD_NON_OPAQUE_PAIR 0xA0000000u  // it has alpha or transmission, so a hit must consult its material
#define CHILD_INSTANCE 0xC0000000u
#define CHILD_INDEX 0x1FFFFFFFu

/// The builder guarantees that the traversal of one tree needs at most this many stack entries.
#define TREE_STACK_SIZE 80

BEGIN_RECORDS

/// A node of four children. An unused child has an inside-out box, which no ray hits.
typedef RECORD {
    float4 planes[6];  ///< low x, high x, low y, high y, low z, high z
    uint4 children;
    uint4 unused;  ///< fills the cache line
}
FullNode;
CHECK_SIZE(FullNode, 128);

/// A FullNode with each plane quantised to a byte, as origin + byte * step (Ylitie, Karras and Laine 2017). Each axis
/// has two words, whose bytes are the low and the high plane of one child after the other.
typedef RECORD {
    float4 origin_step_x;
    uint4 planes_xy;
    uint4 planes_z_step_yz;  ///< the planes in z, and the bits of the steps in y and z
    uint4 children;
}
CompressedNode;
CHECK_SIZE(CompressedNode, 64);

/// A leaf. Pair i holds the positions of triangle 2i as its corners (0, 1, 2), and those of triangle 2i + 1 as its
/// corners (3, 2, 1). If the first triangle has no neighbour, corner 3 repeats corner 1 or 2.
typedef RECORD {
    float4 axis[3];  ///< x, y and z of the four corners; a ray permutes the axes by the order of its loads
}
TrianglePair;
CHECK_SIZE(TrianglePair, 48);

/// Makes the leaf of the two triangles that start at `pair`.
SHARED_FUNCTION TrianglePair make_leaf(GLOBAL const Triangle* pair, GLOBAL const Vertex* vertices) {
    const PackedFloat3 a = vertices[pair[0].vertex[0]].position, b = vertices[pair[0].vertex[1]].position;
    const PackedFloat3 c = vertices[pair[0].vertex[2]].position, d = vertices[pair[1].vertex[0]].position;
    const float4 x = {a.x, b.x, c.x, d.x}, y = {a.y, b.y, c.y, d.y}, z = {a.z, b.z, c.z, d.z};
    const TrianglePair leaf = {{x, y, z}};
    return leaf;
}

/// How much a leaf's box is padded along one axis. The margin covers the rounding errors of clipping a pair and of the
/// triangle test, and it gives a flat box a thickness. `size` is the longest side of the whole pair or instance, and
/// `reach` is the box's largest distance from the origin along the axis.
SHARED_FUNCTION float leaf_margin(float size, float reach) {
    return 0x1p-21f * size + 1e-30f + 0x1p-22f * reach;
}

END_RECORDS

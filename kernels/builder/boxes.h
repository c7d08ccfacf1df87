#pragma once

// The boxes of a BVH's nodes and leaves, for building it and for refitting it.

#include "math/vector.h"
#include "shared/compression.h"

/// An axis-aligned box. It is empty if `low` is above `high`.
typedef struct {
    float3 low, high;
} Bounds;

INLINE Bounds empty_bounds(void) {
    return (Bounds){(float3)(INFINITY), (float3)(-INFINITY)};
}

INLINE bool is_empty(Bounds bounds) {
    return bounds.low.x > bounds.high.x;
}

#define BOUNDS_OF(record) ((Bounds){unpack3((record).low), unpack3((record).high)})

INLINE Bounds merged(Bounds a, Bounds b) {
    return (Bounds){fmin(a.low, b.low), fmax(a.high, b.high)};
}

/// The fused operations make the result the same wherever this is inlined.
INLINE float half_area(Bounds box) {
    const float3 size = box.high - box.low;
    return fma(size.x, size.y, fma(size.y, size.z, size.z * size.x));
}

INLINE Bounds box_of_node(__global const FullNode* node) {
    __global const float4* planes = node->planes;
    return (Bounds){(float3)(least_of(planes[0]), least_of(planes[2]), least_of(planes[4])),
                    (float3)(most_of(planes[1]), most_of(planes[3]), most_of(planes[5]))};
}

INLINE Bounds box_of_pair(__global const TrianglePair* pair) {
    __global const float4* axis = pair->axis;
    return (Bounds){(float3)(least_of(axis[0]), least_of(axis[1]), least_of(axis[2])),
                    (float3)(most_of(axis[0]), most_of(axis[1]), most_of(axis[2]))};
}

/// An instance of an empty tree counts as a point.
INLINE Bounds box_of_instance(__global const Instance* instance, Bounds inner) {
    if (is_empty(inner)) inner.low = inner.high = 0;
    Bounds box = empty_bounds();
    for (int i = 0; i < 8; ++i) {
        const float3 corner =
            transform_point(instance->to_world, select(inner.low, inner.high, (i & (int3)(1, 2, 4)) != 0));
        box = merged(box, (Bounds){corner, corner});
    }
    return box;
}

/// Returns the box of a child without its margin.
INLINE Bounds box_of_child(uint child, __global const TrianglePair* pairs, __global const Instance* instances,
                           __global const FullNode* full_nodes) {
    const uint index = child & CHILD_INDEX;
    if (child < CHILD_PAIR) return box_of_node(full_nodes + child);
    if (child < CHILD_INSTANCE) return box_of_pair(pairs + index);
    return box_of_instance(instances + index, box_of_node(full_nodes + instances[index].root));
}

/// Adds the margin to a part of a leaf whose box is `whole`.
INLINE Bounds padded(Bounds part, Bounds whole) {
    const float size = max3(whole.high - whole.low);
    const float3 reach = fmax(fabs(part.low), fabs(part.high));
    const float3 margin = (float3)(leaf_margin(size, reach.x), leaf_margin(size, reach.y), leaf_margin(size, reach.z));
    return (Bounds){part.low - margin, part.high + margin};
}

/// Call this with a constant `slot`, so that the node can stay in registers.
INLINE void set_child_box(FullNode* node, uint slot, Bounds box) {
    const int4 is_slot = (int4)(0, 1, 2, 3) == (int)slot;
    node->planes[0] = is_slot ? (float4)(box.low.x) : node->planes[0];
    node->planes[1] = is_slot ? (float4)(box.high.x) : node->planes[1];
    node->planes[2] = is_slot ? (float4)(box.low.y) : node->planes[2];
    node->planes[3] = is_slot ? (float4)(box.high.y) : node->planes[3];
    node->planes[4] = is_slot ? (float4)(box.low.z) : node->planes[4];
    node->planes[5] = is_slot ? (float4)(box.high.z) : node->planes[5];
}

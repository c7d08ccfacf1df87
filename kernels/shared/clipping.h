#pragma once

// Cuts a pair of triangles by a plane. Both builders do that to give a long triangle several small boxes.

#include "shared/bvh.h"

/// The host's builder spends much of its time here, and its compiler would not inline these functions by itself.
#define SHARED_INLINE SHARED_FUNCTION __attribute__((always_inline))

BEGIN_RECORDS

/// The values of one coordinate. It is empty if `low` is above `high`.
typedef struct {
    float low, high;
} Extent;

/// What a plane makes of one coordinate of a pair.
typedef struct {
    Extent left, right;
} Halves;

SHARED_INLINE void include_value(Extent* extent, float value) {
    extent->low = value < extent->low ? value : extent->low;
    extent->high = value > extent->high ? value : extent->high;
}

/// `from` and `to` are the values at an edge's ends, and the other two are their distances from the plane.
SHARED_INLINE void cross_edge(Extent* crossings, float from, float to, float from_plane, float to_plane) {
    if ((from_plane < 0) != (to_plane < 0))
        include_value(crossings, from + from_plane / (from_plane - to_plane) * (to - from));
}

SHARED_INLINE void sort_corner(Halves* halves, float value, float from_plane) {
    if (from_plane <= 0) include_value(&halves->left, value);
    if (from_plane >= 0) include_value(&halves->right, value);
}

/// Intersecting the part with the limits instead could lose a thin part through rounding.
SHARED_INLINE void clamp_extent(Extent* part, float low, float high) {
    if (part->low > part->high) return;
    part->low = part->low < low ? low : part->low > high ? high : part->low;
    part->high = part->high < low ? low : part->high > high ? high : part->high;
}

/// Clips a pair by the plane at which the coordinate `plane_axis` is `plane`. Returns the extents of the coordinate
/// `axis` on both sides, within `low` and `high`. A side that the pair does not reach is empty along every axis.
SHARED_INLINE Halves clip_pair(GLOBAL const TrianglePair* pair, int plane_axis, float plane, int axis, float low,
                               float high) {
    const float4 v = pair->axis[axis], d = pair->axis[plane_axis] - plane;
    Extent crossings = {INFINITY, -INFINITY};
    cross_edge(&crossings, v.x, v.y, d.x, d.y);
    cross_edge(&crossings, v.x, v.z, d.x, d.z);
    cross_edge(&crossings, v.y, v.z, d.y, d.z);
    cross_edge(&crossings, v.y, v.w, d.y, d.w);
    cross_edge(&crossings, v.z, v.w, d.z, d.w);
    // Rounding may have left the crossings beside the plane.
    if (axis == plane_axis) clamp_extent(&crossings, plane, plane);
    Halves halves = {crossings, crossings};
    sort_corner(&halves, v.x, d.x);
    sort_corner(&halves, v.y, d.y);
    sort_corner(&halves, v.z, d.z);
    sort_corner(&halves, v.w, d.w);
    clamp_extent(&halves.left, low, high);
    clamp_extent(&halves.right, low, high);
    return halves;
}

END_RECORDS

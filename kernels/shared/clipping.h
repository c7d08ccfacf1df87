#pragma once

// Cuts a pair of triangles by a plane. Both builders do that to give a long triangle several small boxes.

#include "shared/bvh.h"

BEGIN_RECORDS

#ifdef __cplusplus
inline float3 fmin(float3 a, float3 b) {
    return glm::min(a, b);
}

inline float3 fmax(float3 a, float3 b) {
    return glm::max(a, b);
}
#endif

/// An axis-aligned box. It is empty if `low` is above `high`.
typedef struct {
    float3 low, high;
} Bounds;

SHARED_FUNCTION Bounds empty_bounds(void) {
    const Bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return bounds;
}

SHARED_FUNCTION bool is_empty(Bounds bounds) {
    return bounds.low.x > bounds.high.x;
}

SHARED_FUNCTION void include_point(Bounds* bounds, float3 point) {
    bounds->low = fmin(bounds->low, point);
    bounds->high = fmax(bounds->high, point);
}

typedef struct {
    Bounds left, right;
} Halves;

/// Adds the first end of an edge to its side of the plane, and the point where the edge crosses the plane to both.
/// `normal` is the unit vector of the plane's axis.
SHARED_FUNCTION void clip_edge(Halves* halves, float3 from, float3 to, float along_from, float along_to, float3 normal,
                               float plane) {
    if (along_from <= plane) include_point(&halves->left, from);
    if (along_from >= plane) include_point(&halves->right, from);
    if ((along_from < plane) == (along_to < plane)) return;
    const float3 rounded = from + (plane - along_from) / (along_to - along_from) * (to - from);
    const float3 crossing = rounded * (1.0f - normal) + plane * normal;
    include_point(&halves->left, crossing);
    include_point(&halves->right, crossing);
}

/// The part is clamped to the box. Intersecting the two could lose a thin part through rounding.
SHARED_FUNCTION Bounds clamped_to(Bounds part, Bounds box) {
    const Bounds clamped = {fmin(fmax(part.low, box.low), box.high), fmin(fmax(part.high, box.low), box.high)};
    return is_empty(part) ? part : clamped;
}

/// Clips the part of `pair` that is inside `box`, and returns the boxes on both sides of the plane. Either may be
/// empty.
SHARED_FUNCTION Halves clip_pair(GLOBAL const TrianglePair* pair, Bounds box, int axis, float plane) {
    const float4 x = pair->axis[0], y = pair->axis[1], z = pair->axis[2], along = pair->axis[axis];
    const float3 a = {x.x, y.x, z.x}, b = {x.y, y.y, z.y}, c = {x.z, y.z, z.z}, d = {x.w, y.w, z.w};
    const float3 normal = {(float)(axis == 0), (float)(axis == 1), (float)(axis == 2)};
    Halves halves = {empty_bounds(), empty_bounds()};
    clip_edge(&halves, a, b, along.x, along.y, normal, plane);
    clip_edge(&halves, b, d, along.y, along.w, normal, plane);
    clip_edge(&halves, d, c, along.w, along.z, normal, plane);
    clip_edge(&halves, c, a, along.z, along.x, normal, plane);
    clip_edge(&halves, b, c, along.y, along.z, normal, plane);
    halves.left = clamped_to(halves.left, box);
    halves.right = clamped_to(halves.right, box);
    return halves;
}

END_RECORDS

#pragma once

// A ray against a node's four boxes. Rounding can only turn a miss into a hit (Ize 2013, "Robust BVH ray traversal").

#include "math/vendor.h"
#include "shared/bvh.h"

#define MISSED INT_MAX

typedef struct {
    float3 origin;
    float3 inverse;  ///< of the direction
    float3 near_offset;
    float3 far_offset;
} BoxRay;

INLINE BoxRay make_box_ray(float3 origin, float3 direction) {
    // A finite reciprocal of 0 keeps NaN out of the slabs.
    const float3 inverse = 1 / copysign(fmax(fabs(direction), 1e-20f), direction);
    const float3 offset = -origin * inverse;
    const float3 error = fabs(offset) * (4 * ROUNDING);
    const BoxRay ray = {origin, inverse, offset - error, offset + error};
    return ray;
}

/// Where the ray enters each box, as the float's bits, or MISSED. Floats that are not negative order as their bits do,
/// and integers have the cheaper min and max.
INLINE int4 entry_keys(float4 near_x, float4 near_y, float4 near_z, float4 far_x, float4 far_y, float4 far_z,
                       float t_min, float t_max) {
    const int4 entry = max(max(as_int4(near_x), as_int4(near_y)), max(as_int4(near_z), as_int(t_min)));
    const int4 exit = min(min(as_int4(far_x), as_int4(far_y)), min(as_int4(far_z), as_int(t_max)));
    return as_float4(entry) <= as_float4(exit) * (1 + 16 * ROUNDING) ? entry : (int4)(MISSED);
}

INLINE int4 test_full_node(__global const FullNode* node, const BoxRay* ray, float t_min, float t_max) {
    const uint3 flip = as_uint3(ray->inverse) >> 31;
    return entry_keys(mad(node->planes[flip.x], ray->inverse.x, ray->near_offset.x),
                      mad(node->planes[2 + flip.y], ray->inverse.y, ray->near_offset.y),
                      mad(node->planes[4 + flip.z], ray->inverse.z, ray->near_offset.z),
                      mad(node->planes[1 - flip.x], ray->inverse.x, ray->far_offset.x),
                      mad(node->planes[3 - flip.y], ray->inverse.y, ray->far_offset.y),
                      mad(node->planes[5 - flip.z], ray->inverse.z, ray->far_offset.z), t_min, t_max);
}

/// Taking out the bias costs up to 1/256 of a step, which the builder leaves spare.
INLINE int4 test_compressed_node(__global const CompressedNode* node, const BoxRay* ray, float t_min, float t_max) {
    const float4 first = node->origin_step_x;
    const uint4 xy = node->planes_xy;
    const uint4 z = node->planes_z_step_yz;
    const float3 step = (float3)(first.w, as_float2(z.zw)) * ray->inverse;
    const float3 start = mad(step, -BYTE_BIAS, (first.xyz - ray->origin) * ray->inverse);
    const bool flip_x = ray->inverse.x < 0, flip_y = ray->inverse.y < 0, flip_z = ray->inverse.z < 0;
    return entry_keys(mad(biased_bytes(flip_x ? xy.y : xy.x), step.x, start.x),
                      mad(biased_bytes(flip_y ? xy.w : xy.z), step.y, start.y),
                      mad(biased_bytes(flip_z ? z.y : z.x), step.z, start.z),
                      mad(biased_bytes(flip_x ? xy.x : xy.y), step.x, start.x),
                      mad(biased_bytes(flip_y ? xy.z : xy.w), step.y, start.y),
                      mad(biased_bytes(flip_z ? z.x : z.y), step.z, start.z), t_min, t_max);
}

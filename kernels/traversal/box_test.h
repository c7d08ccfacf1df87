#pragma once

// The slab test of a ray against a node's four boxes. Along each axis, the ray lies between a box's two planes for one
// interval of t, and it hits the box if the three intervals overlap. The intervals are widened by a bound on their
// rounding errors, so that rounding can only turn a miss into a hit (Ize 2013, "Robust BVH ray traversal").

#include "math/vendor.h"
#include "shared/bvh.h"

/// A key above that of any box that a ray hits.
#define MISSED UINT_MAX

/// The distance at which a ray leaves a box is multiplied by this margin.
#define EXIT_MARGIN (1 + 16 * MACHINE_EPSILON)

/// A ray as the box test needs it. It enters a slab whose near plane is at p at t = p * near_scale + near_offset, and
/// leaves it likewise. The two scales differ only if the record bounds a whole packet of rays.
typedef struct {
    float3 origin;
    float3 near_scale, near_offset;
    float3 far_scale, far_offset;
} BoxRay;

INLINE BoxRay make_box_bundle(float3 near_origin, float3 near_scale, float3 far_origin, float3 far_scale) {
    const float3 near = -near_origin * near_scale, far = -far_origin * far_scale;
    const BoxRay ray = {near_origin, near_scale, near - fabs(near) * (4 * MACHINE_EPSILON), far_scale,
                        far + fabs(far) * (4 * MACHINE_EPSILON)};
    return ray;
}

INLINE BoxRay make_box_ray(float3 origin, float3 direction) {
    const float3 inverse = SAFE_INVERSE(direction);
    return make_box_bundle(origin, inverse, origin, inverse);
}

/// Returns a key for each box: the bits of the distance at which the ray enters it, with the sign bit set if the ray
/// misses it. Floats that are not negative have the same order as their bits, and min and max are cheaper on integers.
///
/// The ray counts as running from 0 to infinity here. Comparing the key with last_key then tests both for a miss and
/// for the ray's end.
#define DEFINE_ENTRY_KEYS(name, n)                                                                              \
    INLINE uint##n name(float##n near_x, float##n near_y, float##n near_z, float##n far_x, float##n far_y,      \
                        float##n far_z) {                                                                       \
        const int##n entry = max(max(max(as_int##n(near_x), as_int##n(near_y)), as_int##n(near_z)), 0);         \
        const int##n exit = min(min(as_int##n(far_x), as_int##n(far_y)), as_int##n(far_z));                     \
        return as_uint##n(entry | (as_int##n(as_float##n(exit) * EXIT_MARGIN - as_float##n(entry)) & INT_MIN)); \
    }
DEFINE_ENTRY_KEYS(entry_keys, 4)
DEFINE_ENTRY_KEYS(entry_key, )

/// A ray that ends at `t_max` needs to visit only the children whose keys are at most this.
INLINE uint last_key(float t_max) {
    return as_uint(t_max * EXIT_MARGIN) & INT_MAX;
}

/// Returns the rows of FullNode::planes through which the ray enters. It leaves through the other row of each axis.
INLINE uint3 near_planes(const BoxRay* ray) {
    return (as_uint3(ray->near_scale) >> 31) + (uint3)(0, 2, 4);
}

/// Tests the four children in the four lanes of a vector. A GPU's compiler turns that into scalar code.
INLINE uint4 test_full_node(__global const FullNode* node, const BoxRay* ray) {
    const uint3 near = near_planes(ray), far = near ^ 1;
    return entry_keys(mad(node->planes[near.x], ray->near_scale.x, ray->near_offset.x),
                      mad(node->planes[near.y], ray->near_scale.y, ray->near_offset.y),
                      mad(node->planes[near.z], ray->near_scale.z, ray->near_offset.z),
                      mad(node->planes[far.x], ray->far_scale.x, ray->far_offset.x),
                      mad(node->planes[far.y], ray->far_scale.y, ray->far_offset.y),
                      mad(node->planes[far.z], ray->far_scale.z, ray->far_offset.z));
}

/// On a CPU, the strategies `lanes=scalar` and `lanes=xyz` test one child at a time with this function.
INLINE uint test_one_child(__global const FullNode* node, uint child, const BoxRay* ray) {
    __global const float* planes = (__global const float*)node->planes + child;
    const uint3 near = 4 * near_planes(ray), far = near ^ 4;
#if LANES_XYZ
    const float3 in = (float3)(planes[near.x], planes[near.y], planes[near.z]) * ray->near_scale + ray->near_offset;
    const float3 out = (float3)(planes[far.x], planes[far.y], planes[far.z]) * ray->far_scale + ray->far_offset;
    const float in_x = in.x, in_y = in.y, in_z = in.z, out_x = out.x, out_y = out.y, out_z = out.z;
#else
    const float in_x = planes[near.x] * ray->near_scale.x + ray->near_offset.x;
    const float in_y = planes[near.y] * ray->near_scale.y + ray->near_offset.y;
    const float in_z = planes[near.z] * ray->near_scale.z + ray->near_offset.z;
    const float out_x = planes[far.x] * ray->far_scale.x + ray->far_offset.x;
    const float out_y = planes[far.y] * ray->far_scale.y + ray->far_offset.y;
    const float out_z = planes[far.z] * ray->far_scale.z + ray->far_offset.z;
#endif
    const float entry = LARGER(LARGER(in_x, in_y), LARGER(in_z, 0.0f));
    const float exit = SMALLER(SMALLER(out_x, out_y), out_z);
    return entry <= exit * EXIT_MARGIN ? as_uint(entry) : MISSED;
}

INLINE uint4 test_children_one_by_one(__global const FullNode* node, const BoxRay* ray) {
    return (uint4)(test_one_child(node, 0, ray), test_one_child(node, 1, ray), test_one_child(node, 2, ray),
                   test_one_child(node, 3, ray));
}

/// Subtracting BYTE_BIAS can add an error of 1/256 of a step, which SPARE_STEPS covers.
INLINE uint4 test_compressed_node(__global const CompressedNode* node, const BoxRay* ray) {
    const float4 first = node->origin_step_x;
    const uint4 xy = node->planes_xy;
    const uint4 z = node->planes_z_step_yz;
    const float3 step = (float3)(first.w, as_float2(z.zw)) * ray->near_scale;
    const float3 start = mad(step, -BYTE_BIAS, (first.xyz - ray->origin) * ray->near_scale);
    const bool flip_x = ray->near_scale.x < 0, flip_y = ray->near_scale.y < 0, flip_z = ray->near_scale.z < 0;
    return entry_keys(
        mad(alternate_bytes(xy.lo, flip_x), step.x, start.x), mad(alternate_bytes(xy.hi, flip_y), step.y, start.y),
        mad(alternate_bytes(z.lo, flip_z), step.z, start.z), mad(alternate_bytes(xy.lo, !flip_x), step.x, start.x),
        mad(alternate_bytes(xy.hi, !flip_y), step.y, start.y), mad(alternate_bytes(z.lo, !flip_z), step.z, start.z));
}

#pragma once

// A ray against two triangles, after Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection". Each corner
// is projected along the ray in the same way whatever triangle it belongs to, and the edge functions have exact signs.

#include "math/vendor.h"
#include "shared/bvh.h"

/// With its axes rotated so that it runs mostly along z.
typedef struct {
    float3 origin;
    float3 shear;  ///< x / z, y / z and 1 / z of the direction
    uint3 axes;
} PairRay;

INLINE PairRay make_pair_ray(float3 origin, float3 direction) {
    const float3 size = fabs(direction);
    PairRay ray = {origin, direction, (uint3)(0, 1, 2)};
    if (size.x > fmax(size.y, size.z)) {
        ray.origin = origin.yzx;
        ray.shear = direction.yzx;
        ray.axes = (uint3)(1, 2, 0);
    } else if (size.y > size.z) {
        ray.origin = origin.zxy;
        ray.shear = direction.zxy;
        ray.axes = (uint3)(2, 0, 1);
    }
    ray.shear = (float3)(ray.shear.xy, 1) * (1 / ray.shear.z);
    return ray;
}

/// For each triangle, its corners' weights before they are normalised.
typedef struct {
    float3 first;
    float3 second;
    float4 depth;  ///< of the pair's corners
} PairWeights;

INLINE PairWeights weigh_pair(__global const TrianglePair* pair, const PairRay* ray) {
    const float4 z = pair->axis[ray->axes.z] - ray->origin.z;
    const float4 x = fma(z, (float4)(-ray->shear.x), pair->axis[ray->axes.x] - ray->origin.x);
    const float4 y = fma(z, (float4)(-ray->shear.y), pair->axis[ray->axes.y] - ray->origin.y);
#define EDGE(a, b) difference_of_products(x.a, y.b, y.a, x.b)
    const float common = EDGE(s1, s2);
    const PairWeights weights = {(float3)(common, EDGE(s2, s0), EDGE(s0, s1)),
                                 (float3)(-common, EDGE(s1, s3), EDGE(s3, s2)), z};
#undef EDGE
    return weights;
}

/// Of three weights, or three vectors of them. An edge counts as inside.
#define IS_INSIDE(a, b, c) ((((a) >= 0) & ((b) >= 0) & ((c) >= 0)) | (((a) <= 0) & ((b) <= 0) & ((c) <= 0)))

INLINE bool is_inside(float3 weights) {
    return IS_INSIDE(weights.x, weights.y, weights.z);
}

/// t, u and v. They are NaN if the ray sees the triangle with no area.
INLINE float3 locate_hit(const PairWeights* pair, bool second, const PairRay* ray) {
    const float3 weights = second ? pair->second : pair->first;
    const float3 depth = second ? pair->depth.wzy : pair->depth.xyz;
    const float3 shares = weights * reciprocal(weights.x + weights.y + weights.z);
    return (float3)(dot(shares, depth) * ray->shear.z, shares.yz);
}

#pragma once

// The test of a ray against a pair of triangles (Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection").
//
// Space is translated and sheared so that the ray starts at the origin and runs along z. The ray then hits a triangle
// if the origin lies inside the triangle's projection on the xy plane, which is so if its three edge functions have the
// same sign. A vertex is projected in the same way whichever triangle it belongs to, and the signs are exact, so no ray
// can slip between two triangles. A pair needs only four projections and five edge functions.

#include "math/vendor.h"
#include "shared/bvh.h"

/// A ray as the triangle test needs it, with its axes permuted so that it runs mostly along z.
typedef struct {
    float3 origin;
    float3 shear;  ///< -x / z, -y / z and 1 / z of the direction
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
    ray.shear = (float3)(-ray.shear.xy, 1) * (1 / ray.shear.z);
    return ray;
}

DEFINE_DIFFERENCE_OF_PRODUCTS(edge_function, , fast_fma)

/// The edge functions of the two triangles, which are their barycentric coordinates before normalisation.
typedef struct {
    float3 first;
    float3 second;
    float4 depth;  ///< z of the pair's four corners
} PairEdges;

INLINE PairEdges edge_functions(__global const TrianglePair* pair, const PairRay* ray) {
    const float4 z = pair->axis[ray->axes.z] - ray->origin.z;
    const float4 x = fma(z, (float4)(ray->shear.x), pair->axis[ray->axes.x] - ray->origin.x);
    const float4 y = fma(z, (float4)(ray->shear.y), pair->axis[ray->axes.y] - ray->origin.y);
#define EDGE(a, b) edge_function(x.a, y.b, y.a, x.b)
    const float common = EDGE(s1, s2);
    const PairEdges edges = {(float3)(common, EDGE(s2, s0), EDGE(s0, s1)),
                             (float3)(-common, EDGE(s1, s3), EDGE(s3, s2)), z};
#undef EDGE
    return edges;
}

/// Takes three edge functions, or three vectors of them. A point on an edge counts as inside.
#define IS_INSIDE(a, b, c) ((((a) >= 0) & ((b) >= 0) & ((c) >= 0)) | (((a) <= 0) & ((b) <= 0) & ((c) <= 0)))

INLINE bool is_inside(float3 edges) {
    return IS_INSIDE(edges.x, edges.y, edges.z);
}

/// The sum of a triangle's edge functions is the dot product of its normal and the ray's direction, divided by the
/// direction's z. The macro also takes vectors.
#define IS_FRONT(edge_sum, shear_z) (((edge_sum) < 0) != ((shear_z) < 0))

INLINE bool sees_front(const PairEdges* pair, bool second, const PairRay* ray) {
    const float3 edges = second ? pair->second : pair->first;
    return IS_FRONT(edges.x + edges.y + edges.z, ray->shear.z);
}

/// Returns t, u and v. They are NaN if the triangle's projection has no area.
INLINE float3 locate_hit(const PairEdges* pair, bool second, const PairRay* ray) {
    const float3 edges = second ? pair->second : pair->first;
    const float3 depth = second ? pair->depth.wzy : pair->depth.xyz;
    const float3 barycentrics = edges * reciprocal(edges.x + edges.y + edges.z);
    return (float3)(dot(barycentrics, depth) * ray->shear.z, barycentrics.yz);
}

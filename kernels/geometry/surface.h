#pragma once

#include "geometry/attributes.h"
#include "geometry/ray.h"

/// A point of a triangle, in world space.
typedef struct {
    float3 position;
    float3 normal;  ///< of the triangle's front
    float error;    ///< how far along the normal a ray must start, not to meet the triangle again
    float area;
    Triangle triangle;
    float2 weights;
    uint instance;
} Surface;

/// Bounds the rounding of transform_point(rows, p) in each coordinate.
INLINE float3 transform_error(__global const float4* rows, float3 p) {
    const float4 size = (float4)(fabs(p), 1);
    return 4 * ROUNDING * (float3)(dot(fabs(rows[0]), size), dot(fabs(rows[1]), size), dot(fabs(rows[2]), size));
}

/// The error follows van Antwerpen 2023, "Solving self-intersection artifacts in DirectX Raytracing": it has no
/// constant term, so it suits scenes of any scale.
INLINE Surface surface_at(const Scene* scene, Hit hit) {
    __global const TrianglePair* pair = scene->pairs + hit.slot / 2;
    const bool second = hit.slot & 1;
    const float4 xs = pair->axis[0], ys = pair->axis[1], zs = pair->axis[2];
    const float3 x = second ? xs.wzy : xs.xyz, y = second ? ys.wzy : ys.xyz, z = second ? zs.wzy : zs.xyz;
    const float3 corner = (float3)(x.x, y.x, z.x);
    const float3 edge1 = (float3)(x.y, y.y, z.y) - corner, edge2 = (float3)(x.z, y.z, z.z) - corner;
    const float extent = max3(fmax(fabs(edge1), fmax(fabs(edge2), fabs(edge1 - edge2))));

    // Exact products keep a sliver's normal true, and scaling keeps a tiny triangle's from underflowing.
    const float3 across = (float3)(difference_of_products(edge1.y, edge2.z, edge1.z, edge2.y),
                                   difference_of_products(edge1.z, edge2.x, edge1.x, edge2.z),
                                   difference_of_products(edge1.x, edge2.y, edge1.y, edge2.x));
    Surface surface;
    surface.triangle = scene->triangles[hit.slot];
    surface.weights = (float2)(hit.u, hit.v);
    surface.instance = HAS_INSTANCES ? hit.instance : 0;
    surface.position = corner + (hit.u * edge1 + hit.v * edge2);
    surface.normal = unit_or(across * (1 / max3(fabs(across))), (float3)(0, 1, 0));
    surface.area = 0.5f * dot(across, surface.normal);
    if (surface.triangle.material & TRIANGLE_MIRRORED) surface.normal = -surface.normal;
    surface.error = ROUNDING * (4 * dot(fabs(surface.position), fabs(surface.normal)) + 12 * extent);

    if (surface.instance != 0) {
        __global const Instance* instance = scene->instances + surface.instance;
        const float3 world_error = transform_error(instance->to_world, surface.position);
        const float3 normal = transform_normal(instance->to_object, surface.normal);
        const float stretch = rsqrt(dot(normal, normal));
        surface.position = transform_point(instance->to_world, surface.position);
        surface.error += dot(transform_error(instance->to_object, surface.position), fabs(surface.normal));
        surface.normal = normal * stretch;
        surface.error = surface.error * stretch + dot(world_error, fabs(surface.normal));
        surface.area = 0.5f * length(cross(transform_vector(instance->to_world, edge1),
                                           transform_vector(instance->to_world, edge2)));
    }
    return surface;
}

/// Where rays start on the side that `side`, which is the normal or its opposite, points to.
INLINE float3 lifted(const Surface* surface, float3 side) {
    return surface->position + surface->error * side;
}

INLINE float3 interpolate_directions(uint a, uint b, uint c, float2 weights) {
    return INTERPOLATE(unit(unpack_direction(a)), unit(unpack_direction(b)), unit(unpack_direction(c)), weights);
}

/// On the triangle's front.
INLINE float3 smooth_normal(const Scene* scene, const Surface* surface) {
    const uint a = scene->vertices[surface->triangle.vertex[0]].normal;
    const uint b = scene->vertices[surface->triangle.vertex[1]].normal;
    const uint c = scene->vertices[surface->triangle.vertex[2]].normal;
    if (a == NO_DIRECTION || b == NO_DIRECTION || c == NO_DIRECTION) return surface->normal;
    float3 normal = interpolate_directions(a, b, c, surface->weights);
    if (surface->instance != 0) normal = transform_normal(scene->instances[surface->instance].to_object, normal);
    normal = unit_or(normal, surface->normal);
    return dot(normal, surface->normal) < 0 ? -normal : normal;
}

/// Tangent, bitangent and `normal`.
INLINE Frame tangent_frame(const Scene* scene, const Surface* surface, float3 normal) {
    const uint first = scene->vertices[surface->triangle.vertex[0]].tangent;
    float3 tangent = interpolate_directions(first, scene->vertices[surface->triangle.vertex[1]].tangent,
                                            scene->vertices[surface->triangle.vertex[2]].tangent, surface->weights);
    float handedness = first & 1 ? -1 : 1;
    if (surface->instance != 0) {
        tangent = transform_vector(scene->instances[surface->instance].to_world, tangent);
        handedness *= scene->instances[surface->instance].handedness;
    }
    tangent = unit_or(tangent - dot(tangent, normal) * normal, frame_around(normal).x);
    const Frame frame = {tangent, handedness * cross(normal, tangent), normal};
    return frame;
}

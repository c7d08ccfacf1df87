#pragma once

// The position and the normals at a point of a triangle, from the indexed geometry.

#include "geometry/attributes.h"

/// A point of a triangle, in world space.
typedef struct {
    float3 position;
    float3 normal;  ///< the geometric normal of the triangle's front
    float error;    ///< how far along the normal a ray must start, so that it does not hit the same triangle
    float area;     ///< of the whole triangle
    Triangle triangle;
    float2 barycentrics;
    uint instance;
} SurfacePoint;

/// Reads the position together with the normal that follows it, which is one load on a GPU where 12 bytes are two.
INLINE float3 vertex_position(const Scene* scene, uint vertex) {
    return ((__global const float4*)(scene->vertices + vertex))->xyz;
}

/// Bounds the rounding error of transform_point(rows, p) in each coordinate.
INLINE float3 transform_error(__global const float4* rows, float3 p) {
    const float4 size = (float4)(fabs(p), 1);
    return 4 * MACHINE_EPSILON * (float3)(dot(fabs(rows[0]), size), dot(fabs(rows[1]), size), dot(fabs(rows[2]), size));
}

/// The point's `error` bounds the rounding errors of the interpolation here, of the instance's two transforms and of
/// the triangle test, each projected on the normal (van Antwerpen 2023, "Solving self-intersection artifacts in DirectX
/// Raytracing"). It has no constant term, so it suits scenes of any scale.
INLINE SurfacePoint surface_point(const Scene* scene, uint instance_index, uint triangle, float2 barycentrics) {
    SurfacePoint point;
    point.triangle = scene->triangles[triangle];
    point.barycentrics = barycentrics;
    point.instance = HAS_INSTANCES ? instance_index : 0;
    const float3 corner = vertex_position(scene, point.triangle.vertex[0]);
    const float3 edge1 = vertex_position(scene, point.triangle.vertex[1]) - corner;
    const float3 edge2 = vertex_position(scene, point.triangle.vertex[2]) - corner;
    const float extent = max3(fmax(fabs(edge1), fmax(fabs(edge2), fabs(edge1 - edge2))));

    // Exact products keep the normal of a sliver accurate, and scaling keeps that of a tiny triangle from underflowing.
    const float3 across = exact_cross(edge1, edge2);
    point.position = corner + (barycentrics.x * edge1 + barycentrics.y * edge2);
    point.normal = unit_or(across * (1 / max3(fabs(across))), (float3)(0, 1, 0));
    point.area = 0.5f * dot(across, point.normal);
    point.error = MACHINE_EPSILON * (4 * dot(fabs(point.position), fabs(point.normal)) + 12 * extent);

    if (point.instance != 0) {
        __global const Instance* instance = scene->instances + point.instance;
        const float3 world_error = transform_error(instance->to_world, point.position);
        const float3 normal = transform_normal(instance->to_object, point.normal);
        const float stretch = rsqrt(dot(normal, normal));
        point.position = transform_point(instance->to_world, point.position);
        point.error += dot(transform_error(instance->to_object, point.position), fabs(point.normal));
        point.normal = normal * stretch;
        point.error = point.error * stretch + dot(world_error, fabs(point.normal));
        point.area = 0.5f * length(cross(transform_vector(instance->to_world, edge1),
                                         transform_vector(instance->to_world, edge2)));
    }
    return point;
}

INLINE SurfacePoint hit_point(const Scene* scene, Hit hit) {
    return surface_point(scene, hit.instance, hit.triangle, (float2)(hit.u, hit.v));
}

/// The origin for a ray that leaves the surface. `side` is the geometric normal or its opposite, whichever the ray
/// leaves on.
INLINE float3 offset_origin(const SurfacePoint* point, float3 side) {
    return point->position + point->error * side;
}

INLINE float3 interpolate_directions(uint a, uint b, uint c, float2 barycentrics) {
    return INTERPOLATE(unit(unpack_direction(a)), unit(unpack_direction(b)), unit(unpack_direction(c)), barycentrics);
}

/// The interpolated vertex normal, turned to the triangle's front.
///
/// The vertex normals describe a curved surface that the flat triangle only approximates. `*bulge` becomes the height
/// of that surface over the point, in front of the triangle and behind it. Each edge adds a parabola that grows with
/// how much the normals diverge along it, as in Phong tessellation (Boubekeur and Alexa 2008).
INLINE float3 interpolated_normal(const Scene* scene, const SurfacePoint* point, float2* bulge) {
    const uint a = point->triangle.vertex[0], b = point->triangle.vertex[1], c = point->triangle.vertex[2];
    const uint3 packed = (uint3)(scene->vertices[a].normal, scene->vertices[b].normal, scene->vertices[c].normal);
    *bulge = 0;
    if (packed.x == NO_DIRECTION || packed.y == NO_DIRECTION || packed.z == NO_DIRECTION) return point->normal;

    const float3 first = unit(unpack_direction(packed.x));
    const float3 turn1 = unit(unpack_direction(packed.y)) - first, turn2 = unit(unpack_direction(packed.z)) - first;
    const float3 edge1 = vertex_position(scene, b) - vertex_position(scene, a);
    const float3 edge2 = vertex_position(scene, c) - vertex_position(scene, a);
    const float u = point->barycentrics.x, v = point->barycentrics.y, w = 1 - u - v;
    float3 heights =
        (float3)(w * u * dot(edge1, turn1), w * v * dot(edge2, turn2), u * v * dot(edge2 - edge1, turn2 - turn1));
    float3 normal = first + u * turn1 + v * turn2;
    if (point->instance != 0) {
        normal = transform_normal(scene->instances[point->instance].to_object, normal);
        heights *= rsqrt(fmax(dot(normal, normal), 1e-30f));
    }
    normal = unit_or(normal, point->normal);
    const float facing = dot(normal, point->normal) < 0 ? -1 : 1;
    const float net = facing * (heights.x + heights.y + heights.z),
                total = fabs(heights.x) + fabs(heights.y) + fabs(heights.z);
    *bulge = 0.5f * (float2)(total + net, total - net);
    return facing * normal;
}

/// The frame whose axes are the tangent, the bitangent and `normal`.
INLINE Frame tangent_frame(const Scene* scene, const SurfacePoint* point, float3 normal) {
    const uint first = scene->vertices[point->triangle.vertex[0]].tangent;
    float3 tangent = interpolate_directions(first, scene->vertices[point->triangle.vertex[1]].tangent,
                                            scene->vertices[point->triangle.vertex[2]].tangent, point->barycentrics);
    float handedness = first & 1 ? -1 : 1;
    if (point->instance != 0) {
        tangent = transform_vector(scene->instances[point->instance].to_world, tangent);
        handedness *= scene->instances[point->instance].handedness;
    }
    tangent = unit_or(tangent - dot(tangent, normal) * normal, frame_around(normal).x);
    const Frame frame = {tangent, handedness * cross(normal, tangent), normal};
    return frame;
}

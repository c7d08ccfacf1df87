#pragma once

#include "geometry/texture.h"

/// Exact where the three values are equal.
#define INTERPOLATE(a, b, c, weights) ((a) + (weights).x * ((b) - (a)) + (weights).y * ((c) - (a)))

/// What textures and colours need at a point of a triangle.
typedef struct {
    float4 uvs;  ///< both sets
    float4 color;
    float2 uv_area;  ///< twice the triangle's, in each set
} Attributes;

INLINE float doubled_area(float2 a, float2 b, float2 c) {
    return fabs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
}

INLINE float4 unpack_color(VertexExtra vertex) {
    const uint low = vertex.color[0], high = vertex.color[1];
    return convert_float4((uint4)(low & 0xFFFF, low >> 16, high & 0xFFFF, high >> 16)) * (1 / 65535.0f);
}

INLINE Attributes attributes_at(const Scene* scene, Triangle triangle, float2 weights) {
    const float2 a = scene->vertices[triangle.vertex[0]].uv;
    const float2 b = scene->vertices[triangle.vertex[1]].uv;
    const float2 c = scene->vertices[triangle.vertex[2]].uv;
    Attributes attributes = {INTERPOLATE(a, b, c, weights).xyxy, (float4)(1), (float2)(doubled_area(a, b, c))};
    if (HAS_VERTEX_EXTRAS) {
        const VertexExtra p = scene->vertex_extras[triangle.vertex[0]];
        const VertexExtra q = scene->vertex_extras[triangle.vertex[1]];
        const VertexExtra r = scene->vertex_extras[triangle.vertex[2]];
        attributes.uvs.zw = INTERPOLATE(p.uv, q.uv, r.uv, weights);
        attributes.uv_area.y = doubled_area(p.uv, q.uv, r.uv);
        attributes.color = INTERPOLATE(unpack_color(p), unpack_color(q), unpack_color(r), weights);
    }
    return attributes;
}

INLINE uint material_index(Triangle triangle) {
    return triangle.material & ~TRIANGLE_MIRRORED;
}

/// The chance that the surface stops a ray. It is never filtered, so that all kinds of ray agree.
INLINE float coverage(const Scene* scene, __global const Material* material, const Attributes* attributes) {
    if (!HAS_ALPHA || !(material->flags & (MATERIAL_MASK | MATERIAL_BLEND))) return 1;
    float alpha = material->opacity * attributes->color.w;
    const uint texture = material->opacity_texture;
    if (HAS_TEXTURES && texture != NONE) {
        alpha *= component(sample_texture(scene, texture, attributes->uvs, FINEST_LEVEL),
                           scene->textures[texture].slot_channel >> 8);
    }
    return material->flags & MATERIAL_MASK ? (float)(alpha >= material->alpha_cutoff) : alpha;
}

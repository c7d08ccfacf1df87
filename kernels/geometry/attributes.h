#pragma once

#include "geometry/texture.h"

/// Barycentric interpolation, in a form that is exact if the three values are equal.
#define INTERPOLATE(a, b, c, barycentrics) ((a) + (barycentrics).x * ((b) - (a)) + (barycentrics).y * ((c) - (a)))

/// The interpolated UVs and colour at a point of a triangle.
typedef struct {
    float4 uvs;  ///< xy is the first UV set and zw is the second
    float4 color;
    float2 uv_area;  ///< twice the triangle's area in each UV set
} Attributes;

INLINE float doubled_area(float2 a, float2 b, float2 c) {
    return fabs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
}

INLINE float4 unpack_color(VertexExtra vertex) {
    const uint low = vertex.color[0], high = vertex.color[1];
    return convert_float4((uint4)(low & 0xFFFF, low >> 16, high & 0xFFFF, high >> 16)) * (1 / 65535.0f);
}

INLINE Attributes attributes_at(const Scene* scene, Triangle triangle, float2 barycentrics) {
    const float2 a = scene->vertices[triangle.vertex[0]].uv;
    const float2 b = scene->vertices[triangle.vertex[1]].uv;
    const float2 c = scene->vertices[triangle.vertex[2]].uv;
    Attributes attributes = {INTERPOLATE(a, b, c, barycentrics).xyxy, (float4)(1), (float2)(doubled_area(a, b, c))};
    if (HAS_VERTEX_EXTRAS && scene->has_vertex_extras) {
        const VertexExtra p = scene->vertex_extras[triangle.vertex[0]];
        const VertexExtra q = scene->vertex_extras[triangle.vertex[1]];
        const VertexExtra r = scene->vertex_extras[triangle.vertex[2]];
        attributes.uvs.zw = INTERPOLATE(p.uv, q.uv, r.uv, barycentrics);
        attributes.uv_area.y = doubled_area(p.uv, q.uv, r.uv);
        attributes.color = INTERPOLATE(unpack_color(p), unpack_color(q), unpack_color(r), barycentrics);
    }
    return attributes;
}

/// The probability that the surface stops a ray. The texture is read without mip mapping, so that all kinds of ray
/// agree.
INLINE float opacity_at(const Scene* scene, __global const Material* material, const Attributes* attributes) {
    if (!HAS_ALPHA || !(material->flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))) return 1;
    float alpha = material->opacity * attributes->color.w;
    const uint texture = material->opacity_texture;
    if (HAS_TEXTURES && texture != NONE) alpha *= sample_number(scene, texture, attributes->uvs);
    if (HAS_WIDE_TEXTURES) alpha = fmin(alpha, 1.0f);
    return material->flags & MATERIAL_ALPHA_MASK ? (float)(alpha >= material->alpha_cutoff) : alpha;
}

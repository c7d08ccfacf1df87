#pragma once

// All textures lie in one buffer and are filtered by this code, because OpenCL's images are an optional feature and a
// kernel can take only a limited number of them.

#include "geometry/scene.h"
#include "math/vendor.h"

/// A polynomial fit that is within 0.04% of the standard's curve, and exact at 1.
INLINE float3 srgb_to_linear(float3 c) {
    const float3 high = mad(mad(mad(c, -0.096834801f, 0.34751942f), c, -0.56379551f), c, 0.78109074f);
    const float3 curve = mad(mad(mad(high, c, 0.4965559f), c, 0.034593709f), c, 0.00087053888f);
    return c <= 0.04045f ? c * (1 / 12.92f) : curve;
}

/// Reads a texel of 16-bit integers or of floats.
INLINE float4 load_wide_texel(__global const uint* level, uint index, uint flags) {
    if (flags & TEXTURE_FLOAT) return as_float4(vload4(index, level));
    const uint2 words = vload2(index, level);
    return convert_float4((uint4)(words.x & 0xFFFF, words.x >> 16, words.y & 0xFFFF, words.y >> 16)) * (1 / 65535.0f);
}

/// `first` is the index of the level's first word, and `index` is `first` plus the texel's number in the level.
INLINE float4 load_texel(const Scene* scene, uint first, uint index, uint flags) {
    const float4 texel = HAS_WIDE_TEXTURES && flags & (TEXTURE_16_BIT | TEXTURE_FLOAT)
                             ? load_wide_texel(scene->texels + first, index - first, flags)
                             : (biased_bytes(scene->texels[index]) - BYTE_BIAS) * (1 / 255.0f);
    return flags & TEXTURE_SRGB ? (float4)(srgb_to_linear(texel.xyz), texel.w) : texel;
}

/// The two texels that a lookup blends along one axis, and the weight of the second.
typedef struct {
    int low, high;
    float blend;
} Taps;

INLINE Taps taps_along(float coordinate, int size, bool clamps, bool mirrors, bool nearest) {
    if (mirrors) coordinate = 2 * fabs(0.5f * coordinate - floor(0.5f * coordinate + 0.5f));
    const bool repeats = !clamps && !mirrors;
    // Saturating also turns NaN into 0.
    const float position = saturate(repeats ? coordinate - floor(coordinate) : coordinate) * size - 0.5f;
    const float low = floor(position);
    Taps taps = {(int)low, (int)low + 1, position - low};
    if (taps.low < 0) taps.low = repeats ? size - 1 : 0;
    if (taps.high >= size) taps.high = repeats ? 0 : size - 1;
    if (nearest) taps.blend = taps.blend >= 0.5f;
    return taps;
}

/// A bilinear lookup in one mip level. `footprint` is log2 of the filter's width in UV space, and the level is that
/// width in texels, rounded down. A caller that adds a uniform random number to the footprint gets trilinear filtering
/// on average, with half as many loads.
INLINE float4 sample_texture(const Scene* scene, uint index, float4 uvs, float footprint) {
    const Texture texture = scene->textures[index];
    const uint flags = texture.flags;
    const float3 uv = (float3)(HAS_VERTEX_EXTRAS && flags & TEXTURE_SECOND_UV ? uvs.zw : uvs.xy, 1);
    const int2 full = (int2)(texture.size & 0xFFFF, texture.size >> 16);
    const int level = (int)clamp(footprint + texture.to_u.w, 0.0f, (float)(31 - clz(full.x | full.y)));
    const int2 size = max(full >> level, 1);
    const bool nearest = flags & TEXTURE_NEAREST && level == 0;
    const Taps x =
        taps_along(dot(texture.to_u.xyz, uv), size.x, flags & TEXTURE_CLAMP_U, flags & TEXTURE_MIRROR_U, nearest);
    const Taps y =
        taps_along(dot(texture.to_v.xyz, uv), size.y, flags & TEXTURE_CLAMP_V, flags & TEXTURE_MIRROR_V, nearest);
    const uint first = scene->texels[texture.image + level];
    const uint top = first + y.low * size.x, bottom = first + y.high * size.x;
    return mix(
        mix(load_texel(scene, first, top + x.low, flags), load_texel(scene, first, top + x.high, flags), x.blend),
        mix(load_texel(scene, first, bottom + x.low, flags), load_texel(scene, first, bottom + x.high, flags), x.blend),
        y.blend);
}

/// The texture's own channel of the full-size image.
INLINE float sample_number(const Scene* scene, uint index, float4 uvs) {
    return component(sample_texture(scene, index, uvs, FINEST_LEVEL), scene->textures[index].slot_channel >> 8);
}

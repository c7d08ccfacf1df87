// Makes one mip level of many textures from the level above it.

#include "builder/work_groups.h"
#include "geometry/texture.h"

/// Inverts srgb_to_linear by Newton's method, so that a texture of one colour keeps that colour in every level.
INLINE float3 linear_to_srgb(float3 linear, int steps) {
    const float3 curved = fmax(linear, 0.0031308f);
    float3 code = sqrt(curved);
    for (int i = 0; i < steps; ++i) code -= (code + 0.055f) * (1 - curved / srgb_to_linear(code)) * (1 / 2.4f);
    return linear <= 0.0031308f ? 12.92f * linear : code;
}

INLINE void store_texel(__global uint* level, uint index, uint flags, float4 value) {
    if (flags & TEXTURE_SRGB) value.xyz = linear_to_srgb(value.xyz, flags & TEXTURE_16_BIT ? 3 : 2);
    if (flags & TEXTURE_FLOAT) {
        vstore4(as_uint4(value), index, level);
    } else if (flags & TEXTURE_16_BIT) {
        const uint4 codes = convert_uint4(fmin(value, 1.0f) * 65535 + 0.5f);
        vstore2(codes.xz | codes.yw << 16, index, level);
    } else {
        const uint4 codes = convert_uint4(fmin(value, 1.0f) * 255 + 0.5f);
        level[index] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
    }
}

/// `first_items` numbers the new texels of all the steps in a row. A texel is the mean of the texels that it covers,
/// which are three at the end of a side whose size was odd.
LIST_KERNEL void make_mip_level(const uint count, const uint step_count, __global const uint* first_items,
                                __global const MipStep* steps, __global uint* texels) {
    const Scene scene = {.texels = texels};
    uint index = 0, end = 0;
    FOR_EACH_ELEMENT(item, count) {
        if (item >= end) {
            index = last_not_above(first_items, step_count, item);
            end = first_items[index + 1];
        }
        const MipStep step = steps[index];
        const uint2 from = (uint2)(step.size & 0xFFFF, step.size >> 16), to = max(from / 2, 1u);
        const uint texel = item - first_items[index];
        const uint2 at = (uint2)(texel % to.x, texel / to.x), begin = 2 * at, stop = at + 1 == to ? from : begin + 2;
        float4 sum = 0;
        for (uint y = begin.y; y < stop.y; ++y) {
            for (uint x = begin.x; x < stop.x; ++x) {
                sum += load_texel(&scene, step.from, step.from + y * from.x + x, step.flags);
            }
        }
        store_texel(texels + step.to, texel, step.flags, sum / ((stop.x - begin.x) * (stop.y - begin.y)));
    }
}

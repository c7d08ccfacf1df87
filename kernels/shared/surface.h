#pragma once

#include "shared/types.h"

/// In Triangle::material: a mirroring transform was applied to the corners, so the front is the clockwise side.
#define TRIANGLE_MIRRORED 0x80000000u

/// What no unit vector is packed as.
#define NO_DIRECTION 0x80008000u

#define MATERIAL_DOUBLE_SIDED 1u
#define MATERIAL_UNLIT 2u
#define MATERIAL_SOLID 4u
#define MATERIAL_MASK 8u
#define MATERIAL_BLEND 16u
#define MATERIAL_EMITS 32u
#define MATERIAL_NEEDS_TANGENT 64u

#define TEXTURE_SRGB 1u
#define TEXTURE_NEAREST 2u
#define TEXTURE_SECOND_UV 4u
#define TEXTURE_CLAMP_U 8u
#define TEXTURE_MIRROR_U 16u
#define TEXTURE_CLAMP_V 32u
#define TEXTURE_MIRROR_V 64u
#define TEXTURE_SAME_AS_LAST 128u  // but for slot and channel, so the lookup is reused

BEGIN_RECORDS

/// Two signed 16-bit coordinates on the unfolded octahedron (Cigolle et al. 2014).
SHARED_FUNCTION uint pack_direction(float3 v) {
    const float size = fabs(v.x) + fabs(v.y) + fabs(v.z), x = v.x / size, y = v.y / size;
    const int across = (int)rint(32767 * (v.z < 0 ? copysign(1 - fabs(y), x) : x));
    const int down = (int)rint(32767 * (v.z < 0 ? copysign(1 - fabs(x), y) : y));
    return ((uint)across & 0xFFFF) | (uint)down << 16;
}

typedef RECORD {
    uint vertex[3];  ///< in the order of the pair's corners
    uint material;
}
Triangle;
CHECK_SIZE(Triangle, 16);

typedef RECORD {
    float2 uv;
    uint normal;   ///< octahedral, or NO_DIRECTION
    uint tangent;  ///< octahedral; the lowest bit is set if the bitangent is -cross(normal, tangent)
}
Vertex;
CHECK_SIZE(Vertex, 16);

/// What few scenes have.
typedef RECORD {
    float2 uv;
    uint color[2];  ///< four 16-bit fractions
}
VertexExtra;
CHECK_SIZE(VertexExtra, 16);

/// In the order of TextureSlot.
enum {
    SLOT_BASE_COLOR,
    SLOT_OPACITY,
    SLOT_EMISSION,
    SLOT_ROUGHNESS,
    SLOT_METALLIC,
    SLOT_NORMAL,
    SLOT_SPECULAR,
    SLOT_SPECULAR_COLOR,
    SLOT_TRANSMISSION,
    SLOT_COAT,
    SLOT_COAT_ROUGHNESS,
    SLOT_COAT_NORMAL,
    SLOT_SHEEN_COLOR,
    SLOT_SHEEN_ROUGHNESS,
    SLOT_ANISOTROPY,
    SLOT_COUNT
};

/// One use of an image.
typedef RECORD {
    float4 to_u;  ///< xyz is a row of the UV transform; w is log2 of the texels across one unit of UV
    float4 to_v;
    uint image;  ///< where in the texel buffer the list of its mip levels' offsets starts
    uint size;   ///< width, and height << 16
    uint flags;
    uint slot_channel;  ///< slot, and channel << 8
}
Texture;
CHECK_SIZE(Texture, 48);

typedef RECORD {
    float4 base_color_metallic;
    uint flags;
    uint first_texture;  ///< of those that shape the BSDF
    uint texture_count;
    float roughness;
    float4 specular;  ///< colour, and weight
    float ior;
    float transmission;
    float normal_scale;
    float coat_normal_scale;
    float4 emission;
    uint emission_texture;
    uint opacity_texture;
    float opacity;
    float alpha_cutoff;
    float4 absorption;  ///< per unit length
    float4 sheen;       ///< colour, and roughness
    float coat;
    float coat_roughness;
    float2 anisotropy;  ///< direction in the tangent plane, times strength
}
Material;
CHECK_SIZE(Material, 144);

END_RECORDS

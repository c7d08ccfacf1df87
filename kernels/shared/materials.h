#pragma once

#include "shared/types.h"

// The bits of Material::flags.
#define MATERIAL_DOUBLE_SIDED 1u
#define MATERIAL_UNLIT 2u
#define MATERIAL_PANE 4u  // a thin sheet that may be perfectly smooth, so that shadow rays can pass it
#define MATERIAL_MASK 8u
#define MATERIAL_BLEND 16u
#define MATERIAL_EMITS 32u
#define MATERIAL_NEEDS_TANGENT 64u
#define MATERIAL_CULLABLE 128u  // camera rays pass its back if culling is on
#define MATERIAL_CULLED_BY_DEFAULT 256u
#define MATERIAL_SHADOW_CATCHER 512u
#define MATERIAL_HIDDEN_FROM_CAMERA 1024u

/// Below this alpha a microfacet lobe is treated as a delta lobe: a perfect mirror, or perfectly smooth glass.
#define MIN_ALPHA 1e-3f

/// The index in `media` of the space outside all solids.
#define AIR 0u

/// The highest index in `media`. A SolidFace must fit in 16 bits.
#define MAX_MEDIUM 0x7FFFu

// The bits of Texture::flags.
#define TEXTURE_SRGB 1u
#define TEXTURE_NEAREST 2u
#define TEXTURE_SECOND_UV 4u
#define TEXTURE_CLAMP_U 8u
#define TEXTURE_MIRROR_U 16u
#define TEXTURE_CLAMP_V 32u
#define TEXTURE_MIRROR_V 64u
#define TEXTURE_SAME_AS_LAST 128u  // only the slot and the channel differ from the last texture, so its texel is reused
#define TEXTURE_16_BIT 256u        // a texel takes two words instead of one
#define TEXTURE_FLOAT 512u         // a texel takes four words

/// A footprint that selects the full-size image. As a texture's to_u.w, it makes every footprint do so.
#define FINEST_LEVEL (-1e3f)

// The albedo tables hold the fraction of light that each microfacet lobe scatters. They are square slices of float4.
// The square root of the view's cosine runs across a slice, and the roughness runs down it.
#define ALBEDO_SIDE 32

// Slice 0 holds isotropic reflection and sheen. The slices of anisotropic reflection follow, ordered by strength and
// then by the view's azimuth. The slices of glass come last, ordered by index of refraction: first as seen from
// outside, and then from inside.
#define ALBEDO_STRENGTHS 12
#define ALBEDO_AZIMUTHS 9
#define ALBEDO_INDICES 16
#define ALBEDO_FIRST_ANISOTROPIC 1
#define ALBEDO_FIRST_GLASS (ALBEDO_FIRST_ANISOTROPIC + ALBEDO_STRENGTHS * ALBEDO_AZIMUTHS)
#define ALBEDO_SLICES (ALBEDO_FIRST_GLASS + 2 * ALBEDO_INDICES)

BEGIN_RECORDS

/// The material parameter that a texture multiplies, in the order of the host's TextureSlot.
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

/// One use of an image by a material.
typedef RECORD {
    float4 to_u;  ///< xyz is a row of the UV transform; w is log2 of the number of texels in one unit of UV
    float4 to_v;
    uint image;  ///< the index in `texels` of the list of its mip levels' offsets
    uint size;   ///< width | height << 16
    uint flags;
    uint slot_channel;  ///< slot | channel << 8
}
Texture;
CHECK_SIZE(Texture, 48);

/// Says how to make one mip level of a texture from the level above it.
typedef RECORD {
    uint from, to;  ///< the indices in `texels` of the two levels
    uint size;      ///< of the larger one, as in a Texture
    uint flags;     ///< likewise
}
MipStep;
CHECK_SIZE(MipStep, 16);

typedef RECORD {
    float4 base_color_metallic;
    uint flags;
    uint first_texture;  ///< the textures that affect the BSDF are consecutive, and start here
    uint texture_count;
    float roughness;
    float4 specular;  ///< xyz is the colour and w is the weight
    float ior;
    float transmission;
    float normal_scale;
    float coat_normal_scale;
    PackedFloat3 emission;
    uint medium;  ///< that fills the solid which the material bounds, or AIR if it bounds none
    uint emission_texture;
    uint opacity_texture;
    float opacity;
    float alpha_cutoff;
    float4 sheen;  ///< xyz is the colour and w is the roughness
    float coat;
    float coat_roughness;
    float2 anisotropy;  ///< the direction in the tangent plane, times the strength
}
Material;
CHECK_SIZE(Material, 128);

/// What fills a solid. The media are numbered from that of the largest solid to that of the smallest.
typedef RECORD {
    PackedFloat3 absorption;  ///< the absorption coefficient, per unit length
    float ior;
}
Medium;
CHECK_SIZE(Medium, 16);

END_RECORDS

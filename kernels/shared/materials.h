#pragma once

#include "shared/types.h"

// The bits of Material::flags.
#define MATERIAL_DOUBLE_SIDED 1u
#define MATERIAL_UNLIT 2u
#define MATERIAL_PANE 4u  // a thin sheet that may be perfectly smooth, so that shadow rays can pass it
#define MATERIAL_ALPHA_MASK 8u
#define MATERIAL_ALPHA_BLEND 16u
#define MATERIAL_EMITS 32u
#define MATERIAL_NEEDS_TANGENT 64u
#define MATERIAL_CULLABLE 128u  // camera rays pass its back if culling is on
#define MATERIAL_CULLED_BY_DEFAULT 256u
#define MATERIAL_SHADOW_CATCHER 512u
#define MATERIAL_HIDDEN_FROM_CAMERA 1024u
#define MATERIAL_BOUNDARY 2048u  // an invisible surface around a medium, which only the rays that look for it hit
#define MATERIAL_SUBSURFACE 4096u
#define MATERIAL_CONDUCTOR 8192u  // its metal has a complex index of refraction
#define MATERIAL_BECKMANN 16384u
#define MATERIAL_SINGLE_SCATTERING 32768u
#define MATERIAL_EXACT_FRESNEL 65536u
#define MATERIAL_VARNISHED 131072u
#define MATERIAL_RELATIVE_IOR 262144u

/// As the host's max_blend_depth.
#define MAX_BLEND_DEPTH 8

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
// then by the view's azimuth. The slices of glass are next, ordered by index of refraction: first as seen from
// outside, and then from inside. One more slice has the isotropic reflection of Beckmann's distribution.
#define ALBEDO_STRENGTHS 12
#define ALBEDO_AZIMUTHS 9
#define ALBEDO_INDICES 16
#define ALBEDO_FIRST_ANISOTROPIC 1
#define ALBEDO_FIRST_GLASS (ALBEDO_FIRST_ANISOTROPIC + ALBEDO_STRENGTHS * ALBEDO_AZIMUTHS)
#define ALBEDO_BECKMANN (ALBEDO_FIRST_GLASS + 2 * ALBEDO_INDICES)
#define ALBEDO_SLICES (ALBEDO_BECKMANN + 1)

/// A grid is stored in cells of this many voxels along each axis.
#define CELL_SIDE 4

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
    SLOT_IRIDESCENCE,
    SLOT_FILM_THICKNESS,
    SLOT_DIFFUSE_TRANSMISSION,
    SLOT_DIFFUSE_TRANSMISSION_COLOR,
    SLOT_SUBSURFACE,
    SLOT_BUMP,
    SLOT_BLEND,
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

    // Most scenes never read this second half, so it has a cache line of its own.
    float iridescence;
    float film_ior;
    float2 film_thicknesses;      ///< in nanometres, for the texels 0 and 1
    float4 diffuse_transmission;  ///< xyz is the colour and w is the weight
    PackedFloat3 metal_ior;
    float dispersion;
    PackedFloat3 metal_extinction;
    float internal_reflectance;  ///< of the underside of the dielectric's surface, for diffuse light
    PackedFloat3 subsurface_radius;
    float subsurface;
    uint bump_texture;
    float bump_height;
    uint blend_texture;
    float blend;
    uint blend_material;
    uint unused[7];
}
Material;
CHECK_SIZE(Material, 256);

/// What fills a solid. The media are numbered from that of the largest solid to that of the smallest, and that of the
/// AIR is the fog. The coefficients are per unit length.
typedef RECORD {
    PackedFloat3 absorption;
    float ior;
    PackedFloat3 scattering;
    float asymmetry;
    float4 low;  ///< the corners of the box that the fog fills
    float4 high;
}
Medium;
CHECK_SIZE(Medium, 64);

/// A grid in its place in the scene. Its coefficients are those where the grid has the value 1.
typedef RECORD {
    float4 to_grid[3];  ///< the rows of the transform to the space in which a voxel is at each whole number
    PackedFloat3 low;   ///< the corners of the box that it fills, in that space
    uint first_cell;
    PackedFloat3 high;
    uint first_voxel;
    PackedFloat3 scattering;
    float asymmetry;
    PackedFloat3 absorption;
    float collision_rate;  ///< at least the extinction coefficient of each channel
    PackedFloat3 emission;
    uint unused;
    uint4 cells;  ///< their number along each axis
}
Volume;
CHECK_SIZE(Volume, 144);

/// As the host's Grid::Cell.
typedef struct __attribute__((aligned(8))) {
    float majorant;
    uint brick;
} VolumeCell;

typedef float Voxel;

END_RECORDS

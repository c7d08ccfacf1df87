#pragma once

#include "geometry/surface.h"

/// A material at one point, with its textures applied.
typedef struct {
    float3 base_color;
    float metallic;
    float roughness;
    float ior;
    float4 specular;  ///< colour, and weight
    float transmission;
    bool solid;
    float coat;
    float coat_roughness;
    float4 sheen;  ///< colour, and roughness
    float anisotropy;
    float3 normal;  ///< normals are on the triangle's front
    float3 coat_normal;
    float3 tangent;  ///< along which an anisotropic highlight stretches
} Appearance;

INLINE Appearance plain_appearance(__global const Material* material, float3 normal) {
    const Appearance appearance = {.base_color = material->base_color_metallic.xyz,
                                   .metallic = material->base_color_metallic.w,
                                   .roughness = material->roughness,
                                   .ior = material->ior,
                                   .specular = material->specular,
                                   .transmission = material->transmission,
                                   .solid = material->flags & MATERIAL_SOLID,
                                   .coat = material->coat,
                                   .coat_roughness = material->coat_roughness,
                                   .sheen = material->sheen,
                                   .anisotropy = 0,
                                   .normal = normal,
                                   .coat_normal = normal,
                                   .tangent = (float3)(0)};
    return appearance;
}

/// What textures say in the tangent frame.
typedef struct {
    float3 normal;
    float3 coat_normal;
    float2 anisotropy;
} Detail;

INLINE void apply_texel(Appearance* appearance, Detail* detail, uint slot, float4 texel, uint channel) {
    const float number = component(texel, channel);
    const float3 direction = 2 * texel.xyz - 1;
    if (slot == SLOT_BASE_COLOR) appearance->base_color *= texel.xyz;
    if (!HAS_DETAIL_TEXTURES) return;
    if (slot == SLOT_ROUGHNESS) appearance->roughness *= number;
    if (slot == SLOT_METALLIC) appearance->metallic *= number;
    if (slot == SLOT_NORMAL) detail->normal = direction;
    if (slot == SLOT_SPECULAR) appearance->specular.w *= number;
    if (slot == SLOT_SPECULAR_COLOR) appearance->specular.xyz *= texel.xyz;
    if (slot == SLOT_TRANSMISSION) appearance->transmission *= number;
    if (slot == SLOT_COAT) appearance->coat *= number;
    if (slot == SLOT_COAT_ROUGHNESS) appearance->coat_roughness *= number;
    if (slot == SLOT_COAT_NORMAL) detail->coat_normal = direction;
    if (slot == SLOT_SHEEN_COLOR) appearance->sheen.xyz *= texel.xyz;
    if (slot == SLOT_SHEEN_ROUGHNESS) appearance->sheen.w *= number;
    if (HAS_ANISOTROPY && slot == SLOT_ANISOTROPY) {
        const float2 turn = unit_or((float3)(direction.xy, 0), (float3)(1, 0, 0)).xy;
        detail->anisotropy = texel.z * (turn.x * detail->anisotropy + turn.y * detail->anisotropy.yx * (float2)(-1, 1));
    }
}

INLINE float3 mapped_normal(Frame frame, float3 texel, float scale) {
    return unit_or(to_world(frame, (float3)(texel.xy * scale, texel.z)), frame.z);
}

/// `footprint` is log2 of the width of the ray's cone, plus a random fraction (Akenine-Moller et al. 2019, "Texture
/// level of detail strategies for real-time ray tracing"). The slant is left to the samples, which keeps floors sharp.
INLINE Appearance appearance_at(const Scene* scene, const Surface* surface, __global const Material* material,
                                const Attributes* attributes, float footprint) {
    Appearance appearance = plain_appearance(material, smooth_normal(scene, surface));
    appearance.base_color *= attributes->color.xyz;
    Detail detail = {(float3)(0, 0, 1), (float3)(0, 0, 1), material->anisotropy};

    if (HAS_TEXTURES) {
        const float2 in_uv = footprint + 0.5f * native_log2(fmax(attributes->uv_area / (2 * surface->area), 1e-30f));
        const uint end = material->first_texture + material->texture_count;
        float4 texel = 0;
#pragma unroll 1
        for (uint index = material->first_texture; index < end; ++index) {
            const uint flags = scene->textures[index].flags, use = scene->textures[index].slot_channel;
            if (!(flags & TEXTURE_SAME_AS_LAST)) {
                texel = sample_texture(scene, index, attributes->uvs, flags & TEXTURE_SECOND_UV ? in_uv.y : in_uv.x);
            }
            apply_texel(&appearance, &detail, use & 0xFF, texel, use >> 8);
        }
    }
    if (HAS_TANGENTS && material->flags & MATERIAL_NEEDS_TANGENT) {
        const Frame frame = tangent_frame(scene, surface, appearance.normal);
        appearance.normal = mapped_normal(frame, detail.normal, material->normal_scale);
        appearance.coat_normal = mapped_normal(frame, detail.coat_normal, material->coat_normal_scale);
        appearance.tangent = to_world(frame, (float3)(detail.anisotropy, 0));
        appearance.anisotropy = HAS_ANISOTROPY ? length(detail.anisotropy) : 0;
    }
    return appearance;
}

/// Radiance towards `outwards`. It is never filtered, so that light sampling and BSDF sampling agree.
INLINE float3 emission_at(const Scene* scene, const Surface* surface, __global const Material* material,
                          const Attributes* attributes, float3 outwards) {
    if (!(material->flags & MATERIAL_DOUBLE_SIDED) && dot(outwards, surface->normal) <= 0) return 0;
    if (!HAS_EMISSION_TEXTURES || material->emission_texture == NONE) return material->emission.xyz;
    return material->emission.xyz *
           sample_texture(scene, material->emission_texture, attributes->uvs, FINEST_LEVEL).xyz;
}

#pragma once

// Turns an Appearance into weighted lobes, for one view. From the top: clear coat, sheen, and a mix of metal and
// dielectric, whose body is diffuse, a thin sheet or solid glass. Each layer passes on what its albedo leaves. Lobes
// are scaled up by what scattering between facets would add (Turquin 2019, "Practical multiple scattering
// compensation").

#include "shading/albedo.h"
#include "shading/appearance.h"
#include "shading/fresnel.h"
#include "shading/microfacet.h"

#define COAT_REFLECTANCE 0.04f

enum { LOBE_DIFFUSE, LOBE_SPECULAR, LOBE_THIN, LOBE_GLASS, LOBE_COAT, LOBE_COUNT };

typedef struct {
    Frame frame;  ///< on the viewer's side
    float3 wo;    ///< in the frame
    float chance[LOBE_COUNT];

    float3 diffuse;
    float4 sheen;  ///< weight, and roughness; it is sampled as the diffuse lobe is

    float2 alpha;  ///< of the specular and the thin lobe
    float3 f0, f90;
    float3 thin;

    float glass;
    float glass_alpha;
    float eta;
    float4 glass_fresnel;  ///< f0, and f90
    float3 glass_tint;

    float coat;
    float coat_alpha;
    Frame coat_frame;
    float3 coat_wo;
} Bsdf;

/// Bends `normal` until the view's mirror image clears the true surface, which would show black (Keller et al. 2017,
/// "The Iray light transport simulation and rendering system").
INLINE float3 bend_normal(float3 normal, float3 side, float3 wo) {
    const float3 mirrored = reflect(wo, normal);
    const float lack = fmin(0.9f * dot(wo, side), 0.01f) - dot(mirrored, side);
    if (lack <= 0 && dot(wo, normal) > 0) return normal;
    const float3 halfway = wo + unit_or(mirrored + fmax(lack, 0.0f) * side, side);
    return dot(halfway, halfway) > 1e-8f ? unit(halfway) : side;
}

INLINE float3 local_view(Frame frame, float3 wo) {
    const float3 view = to_local(frame, wo);
    return (float3)(view.xy, fmax(view.z, 1e-5f));
}

INLINE float2 lobe_albedo(__global const float4* tables, float2 alpha, float3 wo, float roughness, float anisotropy) {
    return alpha.x == 0 ? (float2)(1, schlick_rise(wo.z)) : reflection_albedo(tables, wo, roughness, anisotropy);
}

/// Each of these returns the share of light that goes on to the layers below.
INLINE float add_coat(Bsdf* bsdf, __global const float4* tables, const Appearance* look, float3 normal, float3 wo) {
    const float2 alpha = ggx_alpha(look->coat_roughness, 0);
    bsdf->coat_frame = frame_around(normal);
    bsdf->coat_wo = local_view(bsdf->coat_frame, wo);
    bsdf->coat_alpha = alpha.x;
    bsdf->coat = look->coat;
    const float2 albedo = lobe_albedo(tables, alpha, bsdf->coat_wo, look->coat_roughness, 0);
    bsdf->chance[LOBE_COAT] = look->coat * mix(COAT_REFLECTANCE * albedo.x, albedo.x, albedo.y / albedo.x);
    return 1 - bsdf->chance[LOBE_COAT];
}

INLINE float add_sheen(Bsdf* bsdf, __global const float4* tables, const Appearance* look, float share) {
    const float albedo = sheen_albedo(tables, bsdf->wo.z, look->sheen.w);
    const float taken = share * max3(look->sheen.xyz) * fmin(albedo, 1.0f);
    bsdf->sheen = (float4)(share * look->sheen.xyz / fmax(albedo, 1.0f), look->sheen.w);
    bsdf->chance[LOBE_DIFFUSE] = fmax(taken, 0.05f * share * max3(look->sheen.xyz));
    return share - taken;
}

INLINE void add_glass(Bsdf* bsdf, __global const float4* tables, const Appearance* look, bool inside, float share) {
    const float ior = fmax(look->ior, LEAST_IOR);
    const float3 f0 = fmin(normal_reflectance(ior) * look->specular.xyz, 1.0f) * look->specular.w;
    bsdf->eta = inside ? 1 / ior : ior;
    bsdf->glass_alpha = ggx_alpha(look->roughness, 0).x;
    bsdf->glass_fresnel = (float4)(f0, look->specular.w);
    bsdf->glass_tint = look->base_color;
    bsdf->glass = share;
    if (bsdf->glass_alpha > 0) {
        bsdf->glass /= dot(glass_albedo(tables, bsdf->wo.z, look->roughness, normal_reflectance(ior), inside),
                           (float3)(1, max3(f0), look->specular.w - max3(f0)));
    }
    bsdf->chance[LOBE_GLASS] = share;
}

/// Metal and dielectric share one reflecting lobe, as Schlick's formula is linear in f0 and f90.
INLINE void add_base(Bsdf* bsdf, __global const float4* tables, const Appearance* look, float metal, float dielectric,
                     float thin_share) {
    float2 albedo = (float2)(1, 0);
    if (HAS_SPECULAR && (metal > 0 || look->specular.w > 0 || thin_share > 0)) {
        bsdf->alpha = ggx_alpha(look->roughness, look->anisotropy);
        albedo = lobe_albedo(tables, bsdf->alpha, bsdf->wo, look->roughness, look->anisotropy);
        const float lost = 1 / albedo.x - 1;
        const float3 metal_gain = metal * (1 + look->base_color * lost);
        const float3 f0 = fmin(normal_reflectance(look->ior) * look->specular.xyz, 1.0f) * look->specular.w;
        const float3 gain = dielectric * (1 + f0 * lost);
        bsdf->f0 = metal_gain * look->base_color + gain * f0;
        bsdf->f90 = metal_gain + gain * look->specular.w;
        bsdf->chance[LOBE_SPECULAR] = max3(bsdf->f0 * (albedo.x - albedo.y) + bsdf->f90 * albedo.y);
        dielectric = fmax(dielectric - max3(gain * (f0 * (albedo.x - albedo.y) + look->specular.w * albedo.y)), 0.0f);
    }
    const float3 body = dielectric * look->base_color;
    bsdf->diffuse = (1 - thin_share) * body;
    bsdf->thin = thin_share / albedo.x * body;
    bsdf->chance[LOBE_DIFFUSE] += max3(bsdf->diffuse);
    bsdf->chance[LOBE_THIN] = thin_share * max3(body);
}

/// `front` is the triangle's normal, and `wo` points to the viewer, who may be on either side.
INLINE Bsdf make_bsdf(__global const float4* tables, const Appearance* look, float3 front, float3 wo) {
    const float facing = dot(wo, front) < 0 ? -1 : 1;
    const float3 side = facing * front;
    Bsdf bsdf = {0};
    bsdf.frame = frame_around(bend_normal(facing * look->normal, side, wo));
    if (HAS_ANISOTROPY && look->anisotropy > 0) {
        bsdf.frame.x = unit_or(look->tangent - dot(look->tangent, bsdf.frame.z) * bsdf.frame.z, bsdf.frame.x);
        bsdf.frame.y = cross(bsdf.frame.z, bsdf.frame.x);
    }
    bsdf.wo = local_view(bsdf.frame, wo);

    float share = 1;
    if (HAS_COAT && look->coat > 0) {
        share = add_coat(&bsdf, tables, look, bend_normal(facing * look->coat_normal, side, wo), wo);
    }
    if (HAS_SHEEN && max3(look->sheen.xyz) > 0) share = add_sheen(&bsdf, tables, look, share);
    const float metal = HAS_SPECULAR ? share * look->metallic : 0;
    const float glass = HAS_GLASS && look->solid ? (share - metal) * look->transmission : 0;
    if (HAS_GLASS && glass > 0) add_glass(&bsdf, tables, look, facing < 0, glass);
    add_base(&bsdf, tables, look, metal, share - metal - glass, HAS_THIN && !look->solid ? look->transmission : 0);

    const float total = bsdf.chance[LOBE_DIFFUSE] + bsdf.chance[LOBE_SPECULAR] + bsdf.chance[LOBE_THIN] +
                        bsdf.chance[LOBE_GLASS] + bsdf.chance[LOBE_COAT];
    const float scale = total > 1e-20f ? 1 / total : 0;
#pragma unroll
    for (int lobe = 0; lobe < LOBE_COUNT; ++lobe) bsdf.chance[lobe] *= scale;
    return bsdf;
}

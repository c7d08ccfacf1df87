#pragma once

// Builds the BSDF of a material for one view direction, as a weighted sum of lobes.
//
// The material is a stack. From the top down it has a clear coat, sheen, and a mix of a metal and a dielectric. The
// body of the dielectric is diffuse, translucent, a thin transparent sheet, or solid glass. Each part of the stack
// scatters the fraction of the light that its directional albedo gives, and passes the rest on to the part below, so
// the sum conserves energy. A lobe is sampled with a probability that follows its albedo.
//
// A microfacet lobe loses the light that would scatter more than once between microfacets. To make up for it, each such
// lobe is scaled up by a factor from the albedo tables (Turquin 2019, "Practical multiple scattering compensation").

#include "shading/albedo.h"
#include "shading/fresnel.h"
#include "shading/material.h"
#include "shading/microfacet.h"

enum { LOBE_DIFFUSE, LOBE_SPECULAR, LOBE_THIN, LOBE_GLASS, LOBE_COAT, LOBE_TRANSLUCENT, LOBE_COUNT };

#define USED_LOBES (HAS_DIFFUSE_TRANSMISSION ? LOBE_COUNT : LOBE_TRANSLUCENT)

typedef struct {
    Frame frame;                    ///< the shading frame, whose normal is on the viewer's side
    float3 wo;                      ///< in that frame
    float probability[LOBE_COUNT];  ///< of sampling each lobe
    float albedo;                   ///< of all the lobes together, in the brightest channel

    float3 diffuse;
    float4 sheen;  ///< xyz is the weight and w is the roughness; sheen is sampled as part of the diffuse lobe

    float2 alpha;  ///< shared by the specular lobe and the thin lobe
    float3 f0, f90;
    float3 thin;

    float glass;
    float glass_alpha;
    float eta;
    float4 glass_fresnel;  ///< xyz is f0 and w is f90
    float3 glass_tint;

    float coat;
    float coat_alpha;
    Frame coat_frame;
    float3 coat_wo;

    float3 translucent;  ///< the weight of diffuse transmission
    float3 conductor;    ///< the weight of the exact Fresnel factor of a metal, in the specular lobe
    float subsurface;    ///< the fraction of the light that goes below the surface, which is in no lobe
    uint flags;
    __global const Material* material;  ///< both are as in MaterialValues
} Bsdf;

/// Whether the material has one of these flags, which choose the models of other renderers in place of glTF's.
INLINE bool follows(const Bsdf* bsdf, uint flags) {
    return HAS_OTHER_MODELS && bsdf->flags & flags;
}

INLINE float3 metal_reflectance(const Bsdf* bsdf, float cosine) {
    return conductor_reflectance(cosine, unpack3(bsdf->material->metal_ior), unpack3(bsdf->material->metal_extinction));
}

/// The weight between f0 and f90.
INLINE float fresnel_weight(const Bsdf* bsdf, float cosine) {
    return follows(bsdf, MATERIAL_EXACT_FRESNEL) ? dielectric_weight(cosine, fmax(bsdf->material->ior, MIN_IOR))
                                                 : schlick_weight(cosine);
}

/// The film's reflectance is taken at the angle of the view, and holds for the whole lobe.
INLINE float3 film_color(const Bsdf* bsdf, const MaterialValues* values, float3 f0) {
    const float2 range = values->material->film_thicknesses;
    return film_reflectance(bsdf->wo.z, values->material->film_ior, mix(range.x, range.y, values->film_thickness), f0);
}

/// A shading normal can reflect the view to below the geometric surface, which would look black. This bends the
/// normal until the reflection is just above the surface (Keller et al. 2017, "The Iray light transport simulation and
/// rendering system"). `side` is the geometric normal on the viewer's side.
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
    return alpha.x == 0 ? (float2)(1, schlick_weight(wo.z)) : reflection_albedo(tables, wo, roughness, anisotropy);
}

/// add_coat and add_sheen return the fraction of the light that goes on to the parts below them.
INLINE float add_coat(Bsdf* bsdf, __global const float4* tables, const MaterialValues* values, float3 normal,
                      float3 wo) {
    const float2 alpha = ggx_alpha(values->coat_roughness, 0);
    bsdf->coat_frame = frame_around(normal);
    bsdf->coat_wo = local_view(bsdf->coat_frame, wo);
    bsdf->coat_alpha = alpha.x;
    bsdf->coat = values->coat;
    const float2 albedo = lobe_albedo(tables, alpha, bsdf->coat_wo, values->coat_roughness, 0);
    bsdf->probability[LOBE_COAT] = values->coat * mix(COAT_REFLECTANCE * albedo.x, albedo.x, albedo.y / albedo.x);
    return 1 - bsdf->probability[LOBE_COAT];
}

INLINE float add_sheen(Bsdf* bsdf, __global const float4* tables, const MaterialValues* values, float weight) {
    const float albedo = sheen_albedo(tables, bsdf->wo.z, values->sheen.w);
    const float taken = weight * max3(values->sheen.xyz) * fmin(albedo, 1.0f);
    bsdf->sheen = (float4)(weight * values->sheen.xyz / fmax(albedo, 1.0f), values->sheen.w);
    bsdf->probability[LOBE_DIFFUSE] = fmax(taken, 0.05f * weight * max3(values->sheen.xyz));
    return weight - taken;
}

INLINE void add_glass(Bsdf* bsdf, __global const float4* tables, const MaterialValues* values, bool inside,
                      float weight) {
    bsdf->glass = bsdf->probability[LOBE_GLASS] = weight;
    if (values->same_medium) {
        bsdf->eta = 1;
        bsdf->glass_tint = 1;
        return;
    }
    // A solid that is thinner than its surroundings, such as a bubble, acts like a denser one seen from the other side.
    const bool from_denser = inside != (values->ior < 1);
    const float ior = fmax(fmax(values->ior, 1 / values->ior), MIN_IOR);
    const float3 f0 = fmin(normal_reflectance(ior) * values->specular.xyz, 1.0f) * values->specular.w;
    bsdf->eta = from_denser ? 1 / ior : ior;
    bsdf->glass_alpha = ggx_alpha(values->roughness, 0).x;
    bsdf->glass_fresnel = (float4)(f0, values->specular.w);
    bsdf->glass_tint = values->base_color;
    if (HAS_IRIDESCENCE && values->iridescence > 0 && !from_denser) {
        // This f0 gives the film's reflectance at the angle of the view.
        const float grazing = fmin(dielectric_weight(bsdf->wo.z, ior), 0.9f);
        const float3 fitted = (film_color(bsdf, values, f0) - grazing * values->specular.w) / (1 - grazing);
        bsdf->glass_fresnel.xyz = mix(f0, clamp(fitted, 0.0f, 1.0f), values->iridescence);
    }
    if (bsdf->glass_alpha > 0 && !follows(bsdf, MATERIAL_SINGLE_SCATTERING | MATERIAL_BECKMANN)) {
        const float most = max3(bsdf->glass_fresnel.xyz);
        bsdf->glass /= dot(glass_albedo(tables, bsdf->wo.z, values->roughness, normal_reflectance(ior), from_denser),
                           (float3)(1, most, values->specular.w - most));
    }
}

/// Adds the lobe that the metal and the dielectric share, because Schlick's formula is linear in f0 and f90. Returns
/// the dielectric's share that goes on into its body. `*whole` becomes the lobe's albedo without a Fresnel factor.
INLINE float add_specular(Bsdf* bsdf, __global const float4* tables, const MaterialValues* values, float metal,
                          float dielectric, float* whole) {
    bsdf->alpha = ggx_alpha(values->roughness, values->anisotropy);
    float2 albedo = lobe_albedo(tables, bsdf->alpha, bsdf->wo, values->roughness, values->anisotropy);
    if (follows(bsdf, MATERIAL_BECKMANN | MATERIAL_EXACT_FRESNEL)) {
        albedo = bsdf->alpha.x == 0 ? (float2)(1, fresnel_weight(bsdf, bsdf->wo.z))
                                    : other_reflection_albedo(tables, bsdf->wo.z,
                                                              sqrt(sqrt(bsdf->alpha.x * bsdf->alpha.y)), bsdf->flags);
    }
    *whole = follows(bsdf, MATERIAL_SINGLE_SCATTERING | MATERIAL_BECKMANN) ? 1 : albedo.x;
    const float lost = 1 / *whole - 1;
    const bool is_conductor = follows(bsdf, MATERIAL_CONDUCTOR);
    const float3 metal_f0 = is_conductor ? values->base_color * metal_reflectance(bsdf, 1) : values->base_color;
    float3 metal_gain = metal * (1 + metal_f0 * lost);
    float3 f0 = fmin(normal_reflectance(values->ior) * values->specular.xyz, 1.0f) * values->specular.w;
    float3 f90 = values->specular.w, metal_film = 0;
    if (HAS_IRIDESCENCE && values->iridescence > 0) {
#pragma unroll 1
        for (int is_metal = dielectric == 0; is_metal <= (metal > 0); ++is_metal) {
            const float3 film = film_color(bsdf, values, is_metal ? metal_f0 : f0);
            if (is_metal) metal_film = metal * values->iridescence * film * (1 + film * lost);
            if (!is_metal) f0 = mix(f0, film, values->iridescence);
            if (!is_metal) f90 = mix(f90, film, values->iridescence);
        }
        metal_gain *= 1 - values->iridescence;
    }
    if (is_conductor) {
        bsdf->conductor = metal_gain * values->base_color;
        metal_gain = 0;
    }
    const float3 gain = dielectric * (1 + f0 * lost);
    bsdf->f0 = metal_gain * values->base_color + gain * f0 + metal_film;
    bsdf->f90 = metal_gain + gain * f90 + metal_film;
    float3 reflected = bsdf->f0 * (albedo.x - albedo.y) + bsdf->f90 * albedo.y;
    if (is_conductor) reflected += albedo.x * bsdf->conductor * metal_reflectance(bsdf, bsdf->wo.z);
    bsdf->probability[LOBE_SPECULAR] = max3(reflected);
    return fmax(dielectric - max3(gain * (f0 * (albedo.x - albedo.y) + f90 * albedo.y)), 0.0f);
}

/// The surface sends some of the diffuse light back down, again and again. Under varnish, the colour absorbs more each
/// time. With single scattering, a rough surface loses a part too, for which these are fits to its albedo.
INLINE float3 escaping_share(const Bsdf* bsdf, const MaterialValues* values) {
    const float back = values->specular.w * values->material->internal_reflectance, alpha = bsdf->alpha.y;
    const float loss = follows(bsdf, MATERIAL_BECKMANN)            ? 1.3f * square(alpha)
                       : follows(bsdf, MATERIAL_SINGLE_SCATTERING) ? 3.6f * alpha * sqrt(alpha * sqrt(alpha))
                                                                   : 0;
    return (1 - back) /
           (1 - back / (1 + loss) * (follows(bsdf, MATERIAL_VARNISHED) ? values->base_color : (float3)(1)));
}

INLINE void add_base(Bsdf* bsdf, __global const float4* tables, const MaterialValues* values, float metal,
                     float dielectric, float thin_fraction) {
    float whole = 1;
    if (HAS_SPECULAR && (metal > 0 || values->specular.w > 0 || thin_fraction > 0))
        dielectric = add_specular(bsdf, tables, values, metal, dielectric, &whole);
    const float3 body = dielectric * values->base_color;
    bsdf->diffuse = (1 - thin_fraction) * body;
    bsdf->thin = thin_fraction / whole * body;
    if (follows(bsdf, MATERIAL_VARNISHED | MATERIAL_EXACT_FRESNEL)) bsdf->diffuse *= escaping_share(bsdf, values);
    float opaque = (1 - thin_fraction) * dielectric;
    if (HAS_DIFFUSE_TRANSMISSION) {
        bsdf->translucent = opaque * values->diffuse_transmission.w * values->diffuse_transmission.xyz;
        bsdf->probability[LOBE_TRANSLUCENT] = max3(bsdf->translucent);
        bsdf->diffuse *= 1 - values->diffuse_transmission.w;
        opaque *= 1 - values->diffuse_transmission.w;
    }
    if (HAS_SUBSURFACE) {
        bsdf->subsurface = opaque * values->subsurface;
        bsdf->diffuse *= 1 - values->subsurface;
    }
    bsdf->probability[LOBE_DIFFUSE] += max3(bsdf->diffuse);
    bsdf->probability[LOBE_THIN] = thin_fraction * max3(body);
}

/// A white Lambertian surface.
INLINE Bsdf white_bsdf(float3 normal) {
    const Bsdf bsdf = {.frame = frame_around(normal),
                       .wo = (float3)(0, 0, 1),
                       .probability = {[LOBE_DIFFUSE] = 1},
                       .albedo = 1,
                       .diffuse = (float3)(1)};
    return bsdf;
}

/// `front` is the triangle's geometric normal. `wo` points to the viewer, who may be on either side.
INLINE Bsdf make_bsdf(__global const float4* tables, const MaterialValues* values, float3 front, float3 wo) {
    const float facing = dot(wo, front) < 0 ? -1 : 1;
    const float3 side = facing * front;
    Bsdf bsdf = {0};
    bsdf.flags = values->flags;
    bsdf.material = values->material;
    bsdf.frame = frame_around(bend_normal(facing * values->normal, side, wo));
    if (HAS_ANISOTROPY && values->anisotropy > 0) {
        bsdf.frame.x = unit_or(values->tangent - dot(values->tangent, bsdf.frame.z) * bsdf.frame.z, bsdf.frame.x);
        bsdf.frame.y = cross(bsdf.frame.z, bsdf.frame.x);
    }
    bsdf.wo = local_view(bsdf.frame, wo);

    float weight = 1;
    if (HAS_COAT && values->coat > 0) {
        weight = add_coat(&bsdf, tables, values, bend_normal(facing * values->coat_normal, side, wo), wo);
    }
    if (HAS_SHEEN && max3(values->sheen.xyz) > 0) weight = add_sheen(&bsdf, tables, values, weight);
    const float metal = HAS_SPECULAR ? weight * values->metallic : 0;
    const float glass = HAS_GLASS && values->solid ? (weight - metal) * values->transmission : 0;
    if (HAS_GLASS && glass > 0) add_glass(&bsdf, tables, values, facing < 0, glass);
    add_base(&bsdf, tables, values, metal, weight - metal - glass,
             HAS_THIN && !values->solid ? values->transmission : 0);

    const float total = bsdf.probability[LOBE_DIFFUSE] + bsdf.probability[LOBE_SPECULAR] + bsdf.probability[LOBE_THIN] +
                        bsdf.probability[LOBE_GLASS] + bsdf.probability[LOBE_COAT] +
                        (HAS_DIFFUSE_TRANSMISSION ? bsdf.probability[LOBE_TRANSLUCENT] : 0);
    bsdf.albedo = total;
    const float scale = total > 1e-20f ? 1 / total : 0;
#pragma unroll
    for (int lobe = 0; lobe < USED_LOBES; ++lobe) bsdf.probability[lobe] *= scale;
    return bsdf;
}

#pragma once

// Evaluates and samples the BSDF of lobes.h, for paths that start at the camera.

#include "shading/lobes.h"

#define NO_LOBE (-1)

/// An incident direction, sampled from the BSDF or from a light.
typedef struct {
    float3 wi;  ///< in world space, pointing away from the surface

    /// Whether the ray starts on the far side of the surface. A shading normal can aim the ray back at the surface. The
    /// ray then hits the surface again, so that no light is lost and none leaks through.
    bool is_transmission;
    int delta_lobe;  ///< the delta lobe that it was sampled from, or NO_LOBE
} BsdfDirection;

typedef struct {
    float3 value;  ///< the BSDF times the cosine
    float pdf;     ///< with respect to solid angle; for a delta lobe, the probability of the direction
} BsdfValue;

INLINE void add_term(BsdfValue* result, MicrofacetTerm term, float3 color, float probability) {
    result->value += color * (term.weight * term.pdf);
    result->pdf += probability * term.pdf;
}

INLINE float3 glass_reflectance(const Bsdf* bsdf, float cosine) {
    if (refracted_cosine_squared(cosine, bsdf->eta) <= 0) return 1;
    return fmax(bsdf->glass_fresnel.xyz +
                    (bsdf->glass_fresnel.w - bsdf->glass_fresnel.xyz) * dielectric_weight(cosine, bsdf->eta),
                0.0f);
}

INLINE void add_glass_term(BsdfValue* result, const Bsdf* bsdf, float3 wi, BsdfDirection direction) {
    const bool any_delta = direction.delta_lobe != NO_LOBE, sampled_delta = direction.delta_lobe == LOBE_GLASS;
    const Microfacets facets = microfacets(bsdf->glass_alpha, follows(bsdf, MATERIAL_BECKMANN));
    const MicrofacetTerm term = direction.is_transmission
                                    ? eval_refraction(facets, bsdf->eta, bsdf->wo, wi, any_delta, sampled_delta)
                                    : eval_reflection(facets, bsdf->wo, wi, any_delta, sampled_delta);
    const float3 reflected = glass_reflectance(bsdf, term.cosine);
    const float passed = 1 - max3(reflected);
    // Refraction compresses radiance by the square of the relative index.
    const float3 color = direction.is_transmission ? bsdf->glass_tint * (passed / square(bsdf->eta)) : reflected;
    add_term(result, term, bsdf->glass * color,
             bsdf->probability[LOBE_GLASS] * (direction.is_transmission ? passed : 1 - passed));
}

/// How much of the diffuse light leaves the dielectric at this angle, relative to the mean over all angles.
INLINE float relative_escape(const Bsdf* bsdf, float cosine) {
    const float ior = fmax(bsdf->material->ior, MIN_IOR);
    const float escape =
        (1 - dielectric_reflectance(cosine, ior)) / (square(ior) * (1 - bsdf->material->internal_reflectance));
    return mix(1.0f, escape, bsdf->material->specular.w);
}

/// Returns the value and the pdf together, because they share most of their work.
INLINE BsdfValue eval_bsdf(const Bsdf* bsdf, BsdfDirection direction) {
    const float3 wi = to_local(bsdf->frame, direction.wi);
    const bool any_delta = direction.delta_lobe != NO_LOBE;
    BsdfValue result = {(float3)(0), 0};
    if (!direction.is_transmission && !any_delta && wi.z > 0) {
        result.value = bsdf->diffuse * (wi.z / PI);
        result.pdf = bsdf->probability[LOBE_DIFFUSE] * (wi.z / PI);
        if (follows(bsdf, MATERIAL_EXACT_FRESNEL)) result.value *= relative_escape(bsdf, wi.z);
        if (HAS_SHEEN && max3(bsdf->sheen.xyz) > 0) {
            result.value += bsdf->sheen.xyz * sheen_lobe(bsdf->sheen.w, bsdf->wo, wi);
        }
    }
    if (HAS_DIFFUSE_TRANSMISSION && direction.is_transmission && !any_delta && wi.z < 0) {
        result.value = bsdf->translucent * (-wi.z / PI);
        result.pdf = bsdf->probability[LOBE_TRANSLUCENT] * (-wi.z / PI);
    }
    // A thin sheet transmits with its reflection lobe, mirrored to the other side of the surface.
    const bool thin = HAS_THIN && direction.is_transmission;
    const float probability = thin                        ? bsdf->probability[LOBE_THIN]
                              : direction.is_transmission ? 0
                                                          : bsdf->probability[LOBE_SPECULAR];
    if (HAS_SPECULAR && probability > 0) {
        const MicrofacetTerm term = eval_reflection(microfacets(bsdf->alpha, follows(bsdf, MATERIAL_BECKMANN)),
                                                    bsdf->wo, (float3)(wi.xy, thin ? -wi.z : wi.z), any_delta,
                                                    direction.delta_lobe == (thin ? LOBE_THIN : LOBE_SPECULAR));
        float3 reflectance = mix(bsdf->f0, bsdf->f90, fresnel_weight(bsdf, term.cosine));
        if (follows(bsdf, MATERIAL_CONDUCTOR)) reflectance += bsdf->conductor * metal_reflectance(bsdf, term.cosine);
        add_term(&result, term, thin ? bsdf->thin : reflectance, probability);
    }
    if (HAS_GLASS && bsdf->probability[LOBE_GLASS] > 0) add_glass_term(&result, bsdf, wi, direction);
    if (HAS_COAT && bsdf->probability[LOBE_COAT] > 0 && !direction.is_transmission) {
        const MicrofacetTerm term =
            eval_reflection(microfacets(bsdf->coat_alpha, false), bsdf->coat_wo,
                            to_local(bsdf->coat_frame, direction.wi), any_delta, direction.delta_lobe == LOBE_COAT);
        add_term(&result, term, bsdf->coat * mix(COAT_REFLECTANCE, 1.0f, schlick_weight(term.cosine)),
                 bsdf->probability[LOBE_COAT]);
    }
    return result;
}

/// If all the lobes are delta lobes, sampling a light cannot add anything.
INLINE bool has_non_delta_lobe(const Bsdf* bsdf) {
    return bsdf->probability[LOBE_DIFFUSE] > 0 || bsdf->probability[LOBE_TRANSLUCENT] > 0 ||
           (bsdf->alpha.x > 0 && bsdf->probability[LOBE_SPECULAR] + bsdf->probability[LOBE_THIN] > 0) ||
           bsdf->glass_alpha > 0 || bsdf->coat_alpha > 0;
}

INLINE bool transmits(const Bsdf* bsdf) {
    return bsdf->probability[LOBE_THIN] + bsdf->probability[LOBE_GLASS] > 0 || bsdf->probability[LOBE_TRANSLUCENT] > 0;
}

/// Picks a lobe by `*u`, and remaps `*u` to a fresh uniform sample.
INLINE int choose_lobe(const Bsdf* bsdf, float* u) {
    int chosen = NO_LOBE;
    float start = 0, width = 1, cdf = 0;
#pragma unroll
    for (int lobe = 0; lobe < USED_LOBES; ++lobe) {
        if (bsdf->probability[lobe] > 0 && *u >= cdf) {
            chosen = lobe;
            start = cdf;
            width = bsdf->probability[lobe];
        }
        cdf += bsdf->probability[lobe];
    }
    *u = remap_sample(*u, start, width);
    return chosen;
}

/// Returns false if there is no valid direction. Otherwise eval_bsdf gives the direction's value and pdf.
INLINE bool sample_bsdf(const Bsdf* bsdf, float u_lobe, float2 u, BsdfDirection* direction) {
    const int lobe = choose_lobe(bsdf, &u_lobe);
    const bool coat = HAS_COAT && lobe == LOBE_COAT, glass = HAS_GLASS && lobe == LOBE_GLASS;
    direction->is_transmission = false;
    direction->delta_lobe = NO_LOBE;
    float3 wi;
    if (HAS_DIFFUSE_TRANSMISSION && lobe == LOBE_TRANSLUCENT) {
        direction->is_transmission = true;
        wi = -sample_cosine_hemisphere(u);
    } else if (!HAS_SPECULAR || lobe <= LOBE_DIFFUSE) {
        wi = sample_cosine_hemisphere(u);
    } else {
        const float2 alpha = coat ? (float2)(bsdf->coat_alpha) : glass ? (float2)(bsdf->glass_alpha) : bsdf->alpha;
        const float3 wo = coat ? bsdf->coat_wo : bsdf->wo;
        const float3 h = sample_visible_normal(microfacets(alpha, !coat && follows(bsdf, MATERIAL_BECKMANN)), wo, u);
        wi = reflect(wo, h);
        if (alpha.x == 0) direction->delta_lobe = lobe;
        if (HAS_THIN && lobe == LOBE_THIN) {
            direction->is_transmission = true;
            wi.z = -wi.z;
        } else if (glass && u_lobe >= max3(glass_reflectance(bsdf, dot(wo, h)))) {
            direction->is_transmission = true;
            wi = refract(wo, h, bsdf->eta);
        }
    }
    direction->wi = unit(coat ? to_world(bsdf->coat_frame, wi) : to_world(bsdf->frame, wi));
    return lobe != NO_LOBE && (direction->is_transmission ? wi.z < 0 : wi.z > 0);
}

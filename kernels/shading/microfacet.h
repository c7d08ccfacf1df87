#pragma once

// GGX with Smith's height-correlated masking (Walter et al. 2007; Heitz 2014). Directions are in the lobe's frame and
// point away from the surface; `wo` is towards the viewer, with z > 0.

#include "math/warps.h"

/// Below this alpha a lobe is sharp: a mirror, or clear glass.
#define LEAST_ALPHA 1e-3f

/// Along the tangent and across it, as in KHR_materials_anisotropy. 0 if the lobe is sharp.
INLINE float2 ggx_alpha(float roughness, float anisotropy) {
    const float across = square(roughness);
    const float along = mix(across, 1.0f, square(anisotropy));
    return along < LEAST_ALPHA ? (float2)(0) : (float2)(along, fmax(across, LEAST_ALPHA));
}

INLINE float ggx_density(float2 alpha, float3 h) {
    const float3 scaled = (float3)(h.xy / alpha, h.z);
    return 1 / (PI * alpha.x * alpha.y * square(dot(scaled, scaled)));
}

/// |z| (1 + 2 Lambda)
INLINE float stretched_length(float2 alpha, float3 w) {
    const float3 stretched = (float3)(w.xy * alpha, w.z);
    return sqrt(dot(stretched, stretched));
}

/// The density of the normals that `wo` sees, over dot(wo, h).
INLINE float visible_density(float2 alpha, float3 wo, float3 h) {
    return 2 * ggx_density(alpha, h) / (wo.z + stretched_length(alpha, wo));
}

/// Of the facets that `wo` sees, the share that `wi` sees too.
INLINE float unshadowed(float2 alpha, float3 wo, float3 wi) {
    const float out = stretched_length(alpha, wo), in = stretched_length(alpha, wi);
    return fabs(wi.z) * (wo.z + out) / (fabs(wi.z) * out + wo.z * in);
}

/// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
INLINE float3 sample_visible_normal(float2 alpha, float3 wo, float2 u) {
    if (alpha.x == 0) return (float3)(0, 0, 1);
    const float3 view = unit((float3)(wo.xy * alpha, wo.z));
    const float3 h = uniform_cap(u, 1 + view.z) + view;
    return unit((float3)(h.xy * alpha, fmax(h.z, 1e-7f)));
}

/// A lobe without its Fresnel factor. Of a sharp lobe, pdf is the chance of its one direction.
typedef struct {
    float pdf;
    float weight;  ///< the BSDF times the cosine, over pdf
    float cosine;  ///< between `wo` and the facet
} Facet;

/// A sharp lobe counts only if it was `sampled_sharp`, and a rough one only if `any_sharp` is false.
INLINE Facet reflecting_facet(float2 alpha, float3 wo, float3 wi, bool any_sharp, bool sampled_sharp) {
    Facet facet = {0, 0, wo.z};
    if (alpha.x == 0) {
        facet.pdf = facet.weight = sampled_sharp;
    } else if (!any_sharp && wi.z > 0) {
        const float3 h = unit(wo + wi);
        facet.pdf = 0.25f * visible_density(alpha, wo, h);
        facet.weight = unshadowed(alpha, wo, wi);
        facet.cosine = dot(wo, h);
    }
    return facet;
}

/// `eta` is the index of refraction beyond the surface over that on the viewer's side.
INLINE Facet refracting_facet(float2 alpha, float eta, float3 wo, float3 wi, bool any_sharp, bool sampled_sharp) {
    Facet facet = {0, 0, wo.z};
    if (alpha.x == 0) {
        facet.pdf = facet.weight = sampled_sharp;
    } else if (!any_sharp && wi.z < 0) {
        float3 h = unit(wo + eta * wi);
        if (h.z < 0) h = -h;
        const float out = dot(wo, h), in = dot(wi, h);
        if (out > 0 && in < 0) {
            facet.pdf = visible_density(alpha, wo, h) * out * square(eta / (out + eta * in)) * -in;
            facet.weight = unshadowed(alpha, wo, wi);
            facet.cosine = out;
        }
    }
    return facet;
}

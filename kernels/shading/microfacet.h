#pragma once

// The microfacet models. GGX and Beckmann's distribution have Smith's height-correlated masking and shadowing (Walter
// et al. 2007; Heitz 2014). Directions are in the lobe's frame and point away from the surface. `wo` points to the
// viewer, and has z > 0.

#include "math/sampling.h"
#include "shared/materials.h"

typedef struct {
    float2 alpha;  ///< from ggx_alpha
    bool is_beckmann;
} Microfacets;

INLINE Microfacets microfacets(float2 alpha, bool is_beckmann) {
    const Microfacets facets = {alpha, is_beckmann};
    return facets;
}

/// Returns alpha along the tangent and across it, as in KHR_materials_anisotropy. Both are 0 for a delta lobe.
INLINE float2 ggx_alpha(float roughness, float anisotropy) {
    const float across = square(roughness);
    const float along = mix(across, 1.0f, square(anisotropy));
    return along < MIN_ALPHA ? (float2)(0) : (float2)(along, fmax(across, MIN_ALPHA));
}

INLINE float normal_distribution(Microfacets facets, float3 h) {
    const float2 alpha = facets.alpha;
    const float3 scaled = (float3)(h.xy / alpha, h.z);
    if (facets.is_beckmann) {
        const float z2 = fmax(square(h.z), 1e-12f);
        return native_exp(-dot(scaled.xy, scaled.xy) / z2) / (PI * alpha.x * alpha.y * square(z2));
    }
    return 1 / (PI * alpha.x * alpha.y * square(dot(scaled, scaled)));
}

/// Equals |w.z| (1 + 2 Lambda(w)), with Smith's function Lambda.
INLINE float stretched_length(Microfacets facets, float3 w) {
    const float3 stretched = (float3)(w.xy * facets.alpha, w.z);
    if (!facets.is_beckmann) return sqrt(dot(stretched, stretched));
    const float across = length(stretched.xy), cotangent = fabs(w.z) / fmax(across, 1e-12f);
    return fabs(w.z) * erf(cotangent) + 0.5f * M_2_SQRTPI_F * across * native_exp(-square(cotangent));
}

/// The distribution of the normals that are visible from `wo`, divided by dot(wo, h).
INLINE float visible_normal_density(Microfacets facets, float3 wo, float3 h) {
    return 2 * normal_distribution(facets, h) / (wo.z + stretched_length(facets, wo));
}

/// G(wo, wi) / G1(wo): of the microfacets that are visible from `wo`, the fraction that is also visible from `wi`.
INLINE float shadowing_given_masking(Microfacets facets, float3 wo, float3 wi) {
    const float out = stretched_length(facets, wo), in = stretched_length(facets, wi);
    return fabs(wi.z) * (wo.z + out) / (fabs(wi.z) * out + wo.z * in);
}

/// Of Beckmann's facets with an alpha of 1, a view sees the slopes x towards itself with a density in proportion to
/// (cosine - x sine) exp(-x^2). This is twice the integral of that.
INLINE float visible_slopes_below(float x, float cosine, float sine) {
    return cosine * (2 / M_2_SQRTPI_F) * (1 + erf(x)) + sine * native_exp(-square(x));
}

/// Inverts that integral by bisection.
INLINE float sample_visible_slope(float cosine, float sine, float u) {
    float low = -4, high = fmin(cosine / fmax(sine, 1e-12f), 4.0f);
    const float target = u * visible_slopes_below(high, cosine, sine);
#pragma unroll 1
    for (int i = 0; i < 16; ++i) {
        const float middle = 0.5f * (low + high);
        const bool is_below = visible_slopes_below(middle, cosine, sine) < target;
        low = is_below ? middle : low;
        high = is_below ? high : middle;
    }
    return 0.5f * (low + high);
}

/// Beckmann's distribution is sampled by its slopes (Heitz and d'Eon 2014), and GGX by a spherical cap (Dupuy and
/// Benyoub 2023).
INLINE float3 sample_visible_normal(Microfacets facets, float3 wo, float2 u) {
    const float2 alpha = facets.alpha;
    if (alpha.x == 0) return (float3)(0, 0, 1);
    const float3 view = unit((float3)(wo.xy * alpha, wo.z));
    float3 h = sample_uniform_cap(u, 1 + view.z) + view;
    if (facets.is_beckmann) {
        const float2 along = unit_or((float3)(view.xy, 0), (float3)(1, 0, 0)).xy;
        h = (float3)(sample_visible_slope(1, 0, u.y) * (float2)(-along.y, along.x) -
                         sample_visible_slope(view.z, length(view.xy), u.x) * along,
                     1);
    }
    return unit((float3)(h.xy * alpha, fmax(h.z, 1e-7f)));
}

/// The value of a lobe for one pair of directions, without its Fresnel factor. A delta lobe has the pdf 1 in its one
/// direction.
typedef struct {
    float pdf;
    float weight;  ///< the BSDF times the cosine, divided by the pdf
    float cosine;  ///< between `wo` and the microfacet's normal
} MicrofacetTerm;

/// `any_delta` says that `wi` was sampled from some delta lobe, and `sampled_delta` that it was sampled from this one.
/// A delta lobe has a value only for its own samples, and a rough lobe has none for the samples of delta lobes.
INLINE MicrofacetTerm eval_reflection(Microfacets facets, float3 wo, float3 wi, bool any_delta, bool sampled_delta) {
    MicrofacetTerm term = {0, 0, wo.z};
    if (facets.alpha.x == 0) {
        term.pdf = term.weight = sampled_delta;
    } else if (!any_delta && wi.z > 0) {
        const float3 h = unit(wo + wi);
        term.pdf = 0.25f * visible_normal_density(facets, wo, h);
        term.weight = shadowing_given_masking(facets, wo, wi);
        term.cosine = dot(wo, h);
    }
    return term;
}

/// The same for transmission. `eta` is the relative index of refraction, as in fresnel.h.
INLINE MicrofacetTerm eval_refraction(Microfacets facets, float eta, float3 wo, float3 wi, bool any_delta,
                                      bool sampled_delta) {
    MicrofacetTerm term = {0, 0, wo.z};
    if (facets.alpha.x == 0) {
        term.pdf = term.weight = sampled_delta;
    } else if (!any_delta && wi.z < 0) {
        float3 h = unit(wo + eta * wi);
        if (h.z < 0) h = -h;
        const float out = dot(wo, h), in = dot(wi, h);
        if (out > 0 && in < 0) {
            term.pdf = visible_normal_density(facets, wo, h) * out * square(eta / (out + eta * in)) * -in;
            term.weight = shadowing_given_masking(facets, wo, wi);
            term.cosine = out;
        }
    }
    return term;
}

/// The BSDF times the cosine of white sheen. It has the distribution of Conty Estevez and Kulla 2017 and the visibility
/// term of Neubelt and Pettineo 2013, as KHR_materials_sheen allows.
INLINE float sheen_lobe(float roughness, float3 wo, float3 wi) {
    const float exponent = 1 / fmax(square(roughness), 0.02f);
    const float3 h = unit(wo + wi);
    const float density = (2 + exponent) * native_powr(fmax(dot(h.xy, h.xy), 1e-12f), 0.5f * exponent) / (2 * PI);
    return density * wi.z / (4 * (wi.z + wo.z - wi.z * wo.z));
}

// Fills the tables of shading/albedo.h, by integrating the lobes numerically.

#include "math/random.h"
#include "shading/albedo.h"
#include "shading/fresnel.h"
#include "shading/microfacet.h"

#define POINTS 512

/// A Hammersley point in xy and its weight in z. The points are denser towards x = 1, which samples GGX's long tail.
INLINE float3 quadrature_point(uint i) {
    const float rest = 1 - (i + 0.5f) / POINTS;
    return (float3)(1 - square(rest), to_unit_float(reverse_bits(i)) + 0.5f / POINTS, 2 * rest / POINTS);
}

INLINE float4 reflected_at(float2 u, float3 wo, Microfacets facets) {
    const float3 h = sample_visible_normal(facets, wo, u);
    const float3 wi = reflect(wo, h);
    const float cosine = fmax(dot(wo, h), 1e-6f);
    return (wi.z > 0 ? shadowing_given_masking(facets, wo, wi) : 0) *
           (float4)(1, schlick_weight(dot(wo, h)), 0, dielectric_weight(cosine, 1.5f));
}

INLINE float4 glass_at(float2 u, float3 wo, Microfacets facets, float eta) {
    const float3 h = sample_visible_normal(facets, wo, u);
    const float3 back = reflect(wo, h), on = refract(wo, h, eta);
    const float reflected = back.z > 0 ? shadowing_given_masking(facets, wo, back) : 0;
    if (refracted_cosine_squared(dot(wo, h), eta) <= 0) return (float4)(reflected, 0, 0, 0);
    const float refracted = on.z < 0 ? shadowing_given_masking(facets, wo, on) : 0;
    return (float4)(refracted, (reflected - refracted) * (float2)(1, dielectric_weight(dot(wo, h), eta)), 0);
}

/// Fills `tables` with the entries that start at the index `first`.
__kernel void albedo_tables(const uint first, __global float4* tables) {
    const uint entry = first + get_global_id(0);
    const int slice = entry / (ALBEDO_SIDE * ALBEDO_SIDE);
    const float cosine = fmax(square(entry % ALBEDO_SIDE / (ALBEDO_SIDE - 1.0f)), 1e-4f);
    const float roughness = entry / ALBEDO_SIDE % ALBEDO_SIDE / (ALBEDO_SIDE - 1.0f);
    const bool is_glass = slice >= ALBEDO_FIRST_GLASS && slice != ALBEDO_BECKMANN;
    const int anisotropic = slice >= ALBEDO_FIRST_GLASS ? 0 : max(slice - ALBEDO_FIRST_ANISOTROPIC, 0),
              glass = slice - ALBEDO_FIRST_GLASS;

    const float along = square(anisotropic % ALBEDO_AZIMUTHS / (ALBEDO_AZIMUTHS - 1.0f));
    const float3 wo = (float3)(safe_sqrt(1 - square(cosine)) * (float2)(along, safe_sqrt(1 - square(along))), cosine);
    const float2 alpha =
        fmax(ggx_alpha(roughness, anisotropic / ALBEDO_AZIMUTHS / (ALBEDO_STRENGTHS - 1.0f)), MIN_ALPHA);
    const Microfacets facets = microfacets(alpha, slice == ALBEDO_BECKMANN);
    const float root = sqrt(ALBEDO_MAX_REFLECTANCE) * square(glass % ALBEDO_INDICES / (ALBEDO_INDICES - 1.0f));
    const float ior = fmax((1 + root) / (1 - root), MIN_IOR);

    float4 sum = 0;
    for (uint i = 0; i < POINTS; ++i) {
        const float3 u = quadrature_point(i);
        sum += u.z * (is_glass ? glass_at(u.xy, wo, facets, glass >= ALBEDO_INDICES ? 1 / ior : ior)
                               : reflected_at(u.xy, wo, facets));
        if (slice == 0) sum.z += u.z * 2 * PI * sheen_lobe(roughness, wo, sample_uniform_cap(u.xy, 1));
    }
    tables[get_global_id(0)] = sum;
}

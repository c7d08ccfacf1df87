#pragma once

// Lookups in the tables of directional albedo, which entry/albedo_tables.cl fills. shared/materials.h has their layout.

#include "math/vector.h"
#include "shared/materials.h"

/// The last slice of glass is for this reflectance at normal incidence, which belongs to an index of refraction of 4.
#define ALBEDO_MAX_REFLECTANCE 0.36f

/// A position between two neighbouring entries of a table: the index of the first, and the weight of the second.
typedef struct {
    int index;
    float blend;
} Bracket;

/// The first of the `count` entries is at the coordinate 0, and the last is at 1.
INLINE Bracket bracket(float coordinate, int count) {
    const float scaled = saturate(coordinate) * (count - 1);
    const int index = min((int)scaled, count - 2);
    const Bracket result = {index, scaled - index};
    return result;
}

INLINE float4 albedo_in_slice(__global const float4* tables, int slice, float cosine, float roughness) {
    const Bracket x = bracket(sqrt(cosine), ALBEDO_SIDE), y = bracket(roughness, ALBEDO_SIDE);
    __global const float4* p = tables + (slice * ALBEDO_SIDE + y.index) * ALBEDO_SIDE + x.index;
    return mix(mix(p[0], p[1], x.blend), mix(p[ALBEDO_SIDE], p[ALBEDO_SIDE + 1], x.blend), y.blend);
}

INLINE float4 albedo_between_slices(__global const float4* tables, int first, Bracket slice, float cosine,
                                    float roughness) {
    return mix(albedo_in_slice(tables, first + slice.index, cosine, roughness),
               albedo_in_slice(tables, first + slice.index + 1, cosine, roughness), slice.blend);
}

/// Returns the albedo of GGX reflection with a Fresnel factor of 1, and with a Fresnel factor of schlick_weight.
INLINE float2 reflection_albedo(__global const float4* tables, float3 wo, float roughness, float anisotropy) {
    if (!HAS_ANISOTROPY || anisotropy == 0) return albedo_in_slice(tables, 0, wo.z, roughness).xy;
    const Bracket strength = bracket(anisotropy, ALBEDO_STRENGTHS);
    const Bracket azimuth = bracket(sqrt(fabs(wo.x) * rsqrt(fmax(dot(wo.xy, wo.xy), 1e-20f))), ALBEDO_AZIMUTHS);
    const int first = ALBEDO_FIRST_ANISOTROPIC + strength.index * ALBEDO_AZIMUTHS;
    return mix(albedo_between_slices(tables, first, azimuth, wo.z, roughness).xy,
               albedo_between_slices(tables, first + ALBEDO_AZIMUTHS, azimuth, wo.z, roughness).xy, strength.blend);
}

/// The same for an isotropic lobe that may be Beckmann's. The exact Fresnel weight is that of an index of 1.5, since it
/// hardly depends on the index.
INLINE float2 other_reflection_albedo(__global const float4* tables, float cosine, float roughness, uint flags) {
    const float4 albedo = albedo_in_slice(tables, flags & MATERIAL_BECKMANN ? ALBEDO_BECKMANN : 0, cosine, roughness);
    return flags & MATERIAL_EXACT_FRESNEL ? albedo.xw : albedo.xy;
}

INLINE float sheen_albedo(__global const float4* tables, float cosine, float roughness) {
    return albedo_in_slice(tables, 0, cosine, roughness).z;
}

/// The albedo of reflection and refraction together is x + f0 y + (f90 - f0) z.
INLINE float3 glass_albedo(__global const float4* tables, float cosine, float roughness, float reflectance,
                           bool inside) {
    const Bracket index = bracket(sqrt(sqrt(reflectance / ALBEDO_MAX_REFLECTANCE)), ALBEDO_INDICES);
    return albedo_between_slices(tables, ALBEDO_FIRST_GLASS + inside * ALBEDO_INDICES, index, cosine, roughness).xyz;
}

#pragma once

// Lookups in the tables that entry/albedo_tables.cl fills.

#include "math/vector.h"
#include "shared/albedo_tables.h"

/// The table's last slice of glass is for this normal_reflectance: an index of refraction of 4.
#define ALBEDO_MOST_REFLECTANCE 0.36f

/// A place in [0, 1] among `count` entries, of which the first is at 0 and the last at 1.
typedef struct {
    int index;
    float blend;
} Between;

INLINE Between between(float place, int count) {
    const float scaled = saturate(place) * (count - 1);
    const int index = min((int)scaled, count - 2);
    const Between result = {index, scaled - index};
    return result;
}

INLINE float4 albedo_in_slice(__global const float4* tables, int slice, float cosine, float roughness) {
    const Between x = between(sqrt(cosine), ALBEDO_SIDE), y = between(roughness, ALBEDO_SIDE);
    __global const float4* p = tables + (slice * ALBEDO_SIDE + y.index) * ALBEDO_SIDE + x.index;
    return mix(mix(p[0], p[1], x.blend), mix(p[ALBEDO_SIDE], p[ALBEDO_SIDE + 1], x.blend), y.blend);
}

INLINE float4 albedo_between_slices(__global const float4* tables, int first, Between slice, float cosine,
                                    float roughness) {
    return mix(albedo_in_slice(tables, first + slice.index, cosine, roughness),
               albedo_in_slice(tables, first + slice.index + 1, cosine, roughness), slice.blend);
}

/// What GGX reflects with a Fresnel factor of 1, and with one of schlick_rise.
INLINE float2 reflection_albedo(__global const float4* tables, float3 wo, float roughness, float anisotropy) {
    if (!HAS_ANISOTROPY || anisotropy == 0) return albedo_in_slice(tables, 0, wo.z, roughness).xy;
    const Between strength = between(anisotropy, ALBEDO_STRENGTHS);
    const Between azimuth = between(sqrt(fabs(wo.x) * rsqrt(fmax(dot(wo.xy, wo.xy), 1e-20f))), ALBEDO_AZIMUTHS);
    const int first = ALBEDO_FIRST_ANISOTROPIC + strength.index * ALBEDO_AZIMUTHS;
    return mix(albedo_between_slices(tables, first, azimuth, wo.z, roughness).xy,
               albedo_between_slices(tables, first + ALBEDO_AZIMUTHS, azimuth, wo.z, roughness).xy, strength.blend);
}

INLINE float sheen_albedo(__global const float4* tables, float cosine, float roughness) {
    return albedo_in_slice(tables, 0, cosine, roughness).z;
}

/// Reflected and refracted together: x + f0 y + (f90 - f0) z.
INLINE float3 glass_albedo(__global const float4* tables, float cosine, float roughness, float reflectance,
                           bool inside) {
    const Between index = between(sqrt(sqrt(reflectance / ALBEDO_MOST_REFLECTANCE)), ALBEDO_INDICES);
    return albedo_between_slices(tables, ALBEDO_FIRST_GLASS + inside * ALBEDO_INDICES, index, cosine, roughness).xyz;
}

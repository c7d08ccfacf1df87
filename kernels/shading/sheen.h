#pragma once

#include "math/vector.h"

/// The BSDF times the cosine of white sheen: the distribution of Conty Estevez and Kulla 2017 with the visibility of
/// Neubelt and Pettineo 2013, as KHR_materials_sheen allows.
INLINE float sheen_lobe(float roughness, float3 wo, float3 wi) {
    const float exponent = 1 / fmax(square(roughness), 0.02f);
    const float3 h = unit(wo + wi);
    const float density = (2 + exponent) * native_powr(fmax(dot(h.xy, h.xy), 1e-12f), 0.5f * exponent) / (2 * PI);
    return density * wi.z / (4 * (wi.z + wo.z - wi.z * wo.z));
}

#pragma once

#include "math/vector.h"

// Reflectance is mix(f0, f90, rise) in every lobe. `eta` is the index beyond the surface over that on this side.

/// At an index of 1 a rough refraction has no half vector.
#define LEAST_IOR 1.001f

INLINE float normal_reflectance(float eta) {
    return square((eta - 1) / (eta + 1));
}

/// Schlick's, which glTF prescribes for opaque and thin surfaces.
INLINE float schlick_rise(float cosine) {
    const float x = saturate(1 - cosine);
    return square(square(x)) * x;
}

/// The square of the refracted ray's cosine. All light is reflected where it is not positive.
INLINE float refracted_cosine_squared(float cosine, float eta) {
    return 1 - (1 - square(cosine)) / square(eta);
}

/// The rise that gives Fresnel's own reflectance of unpolarised light, between normal_reflectance and 1.
INLINE float dielectric_rise(float cosine, float eta) {
    const float beyond = safe_sqrt(refracted_cosine_squared(cosine, eta));
    const float s = (cosine - eta * beyond) / (cosine + eta * beyond);
    const float p = (eta * cosine - beyond) / (eta * cosine + beyond);
    return (0.5f * (s * s + p * p) - normal_reflectance(eta)) / (1 - normal_reflectance(eta));
}

INLINE float3 refract(float3 wo, float3 normal, float eta) {
    const float cosine = dot(wo, normal);
    return (cosine / eta - safe_sqrt(refracted_cosine_squared(cosine, eta))) * normal - wo / eta;
}

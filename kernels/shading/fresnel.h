#pragma once

#include "math/vector.h"

// Every lobe has the reflectance mix(f0, f90, weight), with one of the weights below. `eta` is the index of refraction
// on the far side of the surface, divided by that on the viewer's side.

/// At an index of exactly 1, a rough refraction has no half vector.
#define MIN_IOR 1.001f

#define COAT_REFLECTANCE 0.04f

INLINE float normal_reflectance(float eta) {
    return square((eta - 1) / (eta + 1));
}

/// Schlick's approximation, which glTF prescribes for opaque and thin surfaces.
INLINE float schlick_weight(float cosine) {
    const float x = saturate(1 - cosine);
    return square(square(x)) * x;
}

/// The square of the refracted ray's cosine. If it is not positive, there is total internal reflection.
INLINE float refracted_cosine_squared(float cosine, float eta) {
    return 1 - (1 - square(cosine)) / square(eta);
}

/// The weight for which mix(normal_reflectance, 1, weight) is the exact Fresnel reflectance of unpolarised light.
INLINE float dielectric_weight(float cosine, float eta) {
    const float beyond = safe_sqrt(refracted_cosine_squared(cosine, eta));
    const float s = (cosine - eta * beyond) / (cosine + eta * beyond);
    const float p = (eta * cosine - beyond) / (eta * cosine + beyond);
    return (0.5f * (s * s + p * p) - normal_reflectance(eta)) / (1 - normal_reflectance(eta));
}

INLINE float3 refract(float3 wo, float3 normal, float eta) {
    const float cosine = dot(wo, normal);
    return (cosine / eta - safe_sqrt(refracted_cosine_squared(cosine, eta))) * normal - wo / eta;
}

INLINE float dielectric_reflectance(float cosine, float eta) {
    if (refracted_cosine_squared(cosine, eta) <= 0) return 1;
    return mix(normal_reflectance(eta), 1.0f, dielectric_weight(cosine, eta));
}

/// The exact reflectance of a metal whose complex index is eta + i k.
INLINE float3 conductor_reflectance(float cosine, float3 eta, float3 k) {
    const float c2 = square(cosine), s2 = 1 - c2;
    // The complex index times the refracted cosine has the real part `real` and the squared modulus `modulus2`.
    const float3 difference = eta * eta - k * k - s2;
    const float3 modulus2 = sqrt(difference * difference + 4 * eta * eta * k * k);
    const float3 real = sqrt(fmax(0.5f * (modulus2 + difference), 0.0f));
    const float3 s_even = modulus2 + c2, s_odd = 2 * cosine * real, p_even = c2 * modulus2 + s2 * s2;
    const float3 s = (s_even - s_odd) / (s_even + s_odd);
    return 0.5f * s * (1 + (p_even - s2 * s_odd) / fmax(p_even + s2 * s_odd, 1e-20f));
}

/// The colour of light whose spectrum is cos(2 pi path_difference / wavelength + shift), with lengths in micrometres.
/// As functions of the wavenumber, the CIE's matching functions are close to four Gaussians, so this is a sum of their
/// Fourier transforms.
INLINE float3 fringe_color(float path_difference, float3 shift) {
    const float4 areas = (float4)(0.8466f, 1.0002f, 1.0011f, 0.1539f),
                 centers = (float4)(1.6810f, 1.7953f, 2.2084f, 2.2399f);
    const float4 spreads = (float4)(4.3278e-3f, 9.3046e-3f, 6.6121e-3f, 4.5282e-3f);
    const float phase = 2 * PI * path_difference;
    const float4 lobes = areas * native_cos(centers * phase + shift.xyzx) * native_exp(-square(phase) * spreads);
    const float3 xyz = (float3)(lobes.x + lobes.w, lobes.yz);
    return (float3)(dot(xyz, (float3)(3.2405f, -1.5371f, -0.4985f)), dot(xyz, (float3)(-0.9693f, 1.8760f, 0.0416f)),
                    dot(xyz, (float3)(0.0556f, -0.2040f, 1.0572f)));
}

/// The reflectance of a thin film over a base that reflects `f0` by itself (Belcour and Barla 2017, "A practical
/// extension to microfacet theory for the modeling of varying iridescence"), with the simplifications of
/// KHR_materials_iridescence.
INLINE float3 film_reflectance(float cosine, float film_ior, float nanometres, float3 f0) {
    // A film that vanishes must leave the base as it was.
    const float ior = mix(1.0f, film_ior, smoothstep(0.0f, 0.03f, nanometres));
    const float inner_cosine = safe_sqrt(refracted_cosine_squared(cosine, ior));
    const float3 root = sqrt(clamp(f0, 0.0f, 0.9999f)), base_ior = (1 + root) / (1 - root);
    const float3 amplitude = (base_ior - ior) / (base_ior + ior);
    const float top = mix(normal_reflectance(ior), 1.0f, schlick_weight(cosine));
    const float3 bottom = mix(amplitude * amplitude, 1.0f, schlick_weight(inner_cosine));

    // Airy's sum over the reflections inside the film: its mean, and its first two harmonics.
    const float3 round_trip = clamp(top * bottom, 1e-5f, 0.9999f), echo = sqrt(round_trip);
    const float3 returned = square(1 - top) * bottom / (1 - round_trip);
    const float3 shift = PI + (amplitude < 0 ? (float3)(PI) : (float3)(0));
    const float path_difference = 2e-3f * ior * nanometres * inner_cosine;
    const float3 fringes =
        echo * (fringe_color(path_difference, shift) + echo * fringe_color(2 * path_difference, 2 * shift));
    return clamp(top + returned + 2 * (returned - (1 - top)) * fringes, 0.0f, 1.0f);
}

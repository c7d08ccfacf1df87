#pragma once

// Maps from uniform samples of the unit square to other distributions.

#include "math/vector.h"

INLINE float2 on_circle(float turns) {
    const float angle = 2 * PI * (turns - 0.5f);
    return (float2)(native_cos(angle), native_sin(angle));
}

INLINE float2 sample_uniform_disc(float2 u) {
    return sqrt(u.x) * on_circle(u.y);
}

/// The hemisphere is around +z, and the pdf is z / pi.
INLINE float3 sample_cosine_hemisphere(float2 u) {
    return (float3)(sample_uniform_disc(u), sqrt(1 - u.x));
}

/// The spherical cap is around +z, and its height is 1 - cos(its half angle). The pdf is 1 / (2 pi height).
INLINE float3 sample_uniform_cap(float2 u, float height) {
    const float drop = u.x * height;
    return (float3)(safe_sqrt(drop * (2 - drop)) * on_circle(u.y), 1 - drop);
}

/// Returns the barycentric coordinates of the second and third vertex (Heitz 2019, "A low-distortion map between
/// triangle and square").
INLINE float2 sample_uniform_triangle(float2 u) {
    return u.y > u.x ? (float2)(0.5f * u.x, u.y - 0.5f * u.x) : (float2)(u.x - 0.5f * u.y, 0.5f * u.y);
}

/// Between -1 and 1, with the pdf 1 - |x|.
INLINE float sample_tent(float u) {
    return copysign(1 - sqrt(1 - fabs(2 * u - 1)), u - 0.5f);
}

/// The probabilities of the colour channels follow their weights, of which one at least must be above 0.
INLINE float3 channel_probabilities(float3 weights) {
    return weights / (weights.x + weights.y + weights.z);
}

/// Returns 1 for the chosen channel, and 0 for the others.
INLINE float3 choose_channel(float3 probabilities, float u) {
    if (u >= probabilities.x + probabilities.y && probabilities.z > 0) return (float3)(0, 0, 1);
    return u >= probabilities.x && probabilities.y > 0 ? (float3)(0, 1, 0) : (float3)(1, 0, 0);
}

/// The distance to the next of some events that happen at this rate. It may be infinite.
INLINE float sample_exponential(float u, float rate) {
    return rate > 0 ? -native_log(1 - u) / rate : INFINITY;
}

/// Makes a fresh uniform sample of one that has decided a choice by falling in [start, start + width).
INLINE float remap_sample(float u, float start, float width) {
    return clamp((u - start) / width, 0.0f, ONE_MINUS_EPSILON);
}

/// The last value of a compact CDF. Its value i is the probability of the choices up to and including i, times this.
#define CDF_TOTAL 32768

INLINE float cdf_probability(__global const ushort* cdf, uint index) {
    return (cdf[index] - (index > 0 ? cdf[index - 1] : 0)) * (1.0f / CDF_TOTAL);
}

/// Picks one of `count` choices, which must be a power of two, and remaps `*u` to a fresh uniform sample.
INLINE uint sample_cdf(__global const ushort* cdf, uint count, float* u) {
    const uint quantile = *u * CDF_TOTAL;
    uint index = 0, start = 0;
#pragma unroll
    for (uint step = count / 2; step > 0; step /= 2) {
        const uint end = cdf[index + step - 1];
        start = end <= quantile ? end : start;
        index += end <= quantile ? step : 0;
    }
    *u = remap_sample(*u * CDF_TOTAL, start, cdf[index] - start);
    return index;
}

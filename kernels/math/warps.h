#pragma once

// Maps from the unit square.

#include "math/vector.h"

INLINE float2 on_circle(float turns) {
    const float angle = 2 * PI * (turns - 0.5f);
    return (float2)(native_cos(angle), native_sin(angle));
}

INLINE float2 uniform_disc(float2 u) {
    return sqrt(u.x) * on_circle(u.y);
}

/// Around +z, with density z / pi.
INLINE float3 cosine_hemisphere(float2 u) {
    return (float3)(uniform_disc(u), sqrt(1 - u.x));
}

/// Around +z, with density 1 / (2 pi height). The cap's height is 1 - cos(its angle).
INLINE float3 uniform_cap(float2 u, float height) {
    const float drop = u.x * height;
    return (float3)(safe_sqrt(drop * (2 - drop)) * on_circle(u.y), 1 - drop);
}

/// The weights of the second and third corner (Heitz 2019, "A low-distortion map between triangle and square").
INLINE float2 uniform_triangle(float2 u) {
    return u.y > u.x ? (float2)(0.5f * u.x, u.y - 0.5f * u.x) : (float2)(u.x - 0.5f * u.y, 0.5f * u.y);
}

/// Stretches the part [start, start + width) of a random number, which has decided a choice, back to [0, 1).
INLINE float reuse(float u, float start, float width) {
    return clamp((u - start) / width, 0.0f, BELOW_ONE);
}

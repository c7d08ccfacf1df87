#pragma once

// The phase function of Henyey and Greenstein 1941. Its asymmetry is the mean cosine of the angle through which light
// turns, so above 0 it scatters forwards.

#include "math/sampling.h"

/// It is also the pdf of sample_phase.
INLINE float eval_phase(float asymmetry, float3 direction, float3 next_direction) {
    // This form of 1 + g^2 - 2 g cos stays accurate in the peak.
    const float3 offset = next_direction - asymmetry * direction;
    const float squared = dot(offset, offset);
    return (1 - square(asymmetry)) / (4 * PI * squared * sqrt(squared));
}

INLINE float3 sample_phase(float asymmetry, float3 direction, float2 u) {
    // The inverse of the CDF, rearranged so that it does not divide by the asymmetry.
    const float g = asymmetry, even = 1 - 2 * u.x;
    const float cosine =
        (even + g + 0.5f * g * (1 + square(even)) + square(g) * even - 0.5f * g * square(g) * (1 - square(even))) /
        square(1 + g * even);
    return unit(to_world(frame_around(direction), (float3)(safe_sqrt(1 - square(cosine)) * on_circle(u.y), cosine)));
}

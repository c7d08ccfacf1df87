#pragma once

// A pixel's light over time: the mean of its samples, found again in the shot before when the view moves.

#include "geometry/projection.h"

/// While the view moves, and while the scene does, which leaves shadows trailing.
#define MOST_AGE_IN_MOTION 48.0f
#define MOST_AGE_IN_CHANGE 8.0f
#define MOST_AGE 8000.0f

/// How much of a surface's steadiness its history may span.
#define GLOSS_LAG 0.3f

typedef struct {
    float4 moments;  ///< the mean light, and the mean of its luminance squared
    float age;       ///< in samples
} History;

INLINE uint kind_of(Guide guide) {
    return guide.kind_age & 0xFFFF;
}

INLINE float age_of(Guide guide) {
    return (guide.kind_age >> 16) * 0.125f;
}

INLINE uint pack_kind_and_age(uint kind, float age) {
    return (kind & 0xFFFF) | (uint)(8 * age + 0.5f) << 16;
}

/// The history of the surface `guide` that was at `point`, from the pixels around `place` that showed it. Where the
/// nearest four did not, as on an edge, those around them may.
INLINE History recall(const Shot* before, __global const Guide* guides, __global const float4* moments, Guide guide,
                      float3 point, float2 place) {
    const float3 face_normal = unit(unpack_direction(guide.face_normal));
    const float tolerance = 2.5f * pixel_width(before, dot(point, before->camera.forward_focus.xyz));
    History sum = {(float4)(0), 0};
    float total = 0;
    for (int side = 2; side <= 3 && total < 0.02f; ++side) {
        const int2 corner = convert_int2_sat(floor(side == 2 ? place : place - 0.5f));
        for (int i = 0; i < side * side; ++i) {
            const int2 pixel = corner + (int2)(i % side, i / side);
            if (!shows(before, pixel)) continue;
            const Guide old = guides[place_of(before, pixel)];
            const float off_plane = fabs(dot(point_at(before, pixel, old.depth) - point, face_normal));
            if (kind_of(old) != kind_of(guide) || !(off_plane < tolerance) ||
                dot(unit(unpack_direction(old.face_normal)), face_normal) < 0.8f) {
                continue;
            }
            const float2 near = 1 - fabs(convert_float2(pixel) - place);
            const float weight = side == 2 ? near.x * near.y : 1;
            sum.moments += weight * moments[place_of(before, pixel)];
            sum.age += weight * age_of(old);
            total += weight;
        }
    }
    const History mean = {sum.moments / fmax(total, 1e-6f), sum.age / fmax(total, 1e-6f)};
    return mean;
}

/// `turn` is the angle between the last two views of the surface.
INLINE float most_age(const DenoiserStep* step, float steadiness, float turn) {
    if (step->steps_at_rest > 0) return MOST_AGE;
    return clamp(GLOSS_LAG * steadiness / (turn + 1e-9f), 3.0f,
                 step->scene_changed ? MOST_AGE_IN_CHANGE : MOST_AGE_IN_MOTION);
}

INLINE History with_sample(History history, float3 light, float most) {
    const float age = fmin(history.age + 1, most);
    const History result = {mix(history.moments, (float4)(light, square(luminance(light))), 1 / age), age};
    return result;
}

/// Of the mean's luminance. A young history, which cannot tell, is taken to be as uncertain as it is bright.
INLINE float variance_of(History history) {
    const float mean = luminance(history.moments.xyz);
    return fmax(history.moments.w - square(mean), 0.0f) / history.age + square(mean / history.age);
}

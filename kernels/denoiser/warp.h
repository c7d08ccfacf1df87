#pragma once

// Moves the network's history to where its surfaces are now.

#include "denoiser/images.h"

/// All of it is 0 if the surface was not in view.
typedef struct {
    ModulatedLight history;
    float4 picture;
    float speed;  ///< in pixels
} Warped;

/// The weights of the four pixels around a point that lies `t` past the second of them.
INLINE float4 catmull_rom(float t) {
    return (float4)(((1 - 0.5f * t) * t - 0.5f) * t, (1.5f * t - 2.5f) * t * t + 1, ((2 - 1.5f * t) * t + 0.5f) * t,
                    0.5f * (t - 1) * t * t);
}

/// Interpolates with a cubic, which stays sharp from frame to frame. The four nearest pixels limit its ringing.
INLINE float4 sample_picture(__global const float4* picture, int2 size, float2 position) {
    const int2 corner = convert_int2(floor(position));
    const float4 across = catmull_rom(position.x - corner.x), down = catmull_rom(position.y - corner.y);
    float4 sum = 0, lowest = INFINITY, highest = -INFINITY;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        const int x = i % 4, y = i / 4;
        const float4 tap = picture[clamped_index(size, corner + (int2)(x, y) - 1)];
        sum += component(across, x) * component(down, y) * tap;
        if (x % 3 == 0 || y % 3 == 0) continue;
        lowest = fmin(lowest, tap);
        highest = fmax(highest, tap);
    }
    return clamp(sum, lowest, highest);
}

/// `depth` and `flow` are those of the pixel. Of the 2 x 2 pixels where its surface was, those count most that had the
/// surface's depth.
INLINE Warped warp(NetworkFrame frame, __global const ModulatedLight* history, __global const float4* picture,
                   int2 pixel, float depth, float4 flow) {
    const int2 size = (int2)(frame.previous_width, frame.previous_height);
    const int2 padded_size = padded(frame.previous_width, frame.previous_height);
    const float2 now = (float2)(frame.width, frame.height), before = convert_float2(size);
    const float2 position = (convert_float2(pixel) + 0.5f) * (before / now) - 0.5f + flow.xy * before;
    Warped warped = {{(float4)(0), (float4)(0)}, (float4)(0), 0};
    if (!(position.x > -1 && position.y > -1 && position.x < before.x && position.y < before.y)) return warped;

    ModulatedLight sum = warped.history;
    float covered = 0, total = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const int2 near = convert_int2(floor(position)) + (int2)(i % 2, i / 2);
        const float2 sides = 1 - fabs(convert_float2(near) - position);
        const float bilinear = (uint)near.x < size.x && (uint)near.y < size.y ? sides.x * sides.y : 0;
        ModulatedLight tap = history[clamped_index(padded_size, near)];
        tap.modulation_depth.w = fmin(fabs(tap.modulation_depth.w - (depth + flow.z)), 4.0f);
        const float weight = bilinear / (1 + square(20 * tap.modulation_depth.w));
        add_weighted(&sum, weight, tap);
        covered += bilinear;
        total += weight;
    }
    if (covered <= 0.01f) return warped;
    add_weighted(&warped.history, 1 / total, sum);
    // A pixel of a smaller picture has its samples spread over several of this one.
    warped.history.light_age.w *= fmin(before.x * before.y / (now.x * now.y), 1.0f);
    warped.picture = sample_picture(picture, size, position);
    warped.speed = fast_length(flow.xy * now);
    return warped;
}

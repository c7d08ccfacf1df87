#pragma once

// Between pixels and points, which are taken from the camera's position.

#include "math/vector.h"
#include "shared/denoiser.h"

/// The width of a pixel at `depth`.
INLINE float pixel_width(const Shot* shot, float depth) {
    return 2 * shot->camera.up_extent.w / shot->height * (shot->camera.forward_focus.w == 0 ? 1 : depth);
}

/// On the ray through the pixel's middle.
INLINE float3 point_at(const Shot* shot, int2 pixel, float depth) {
    const float2 aside =
        (convert_float2(pixel) + 0.5f - 0.5f * (float2)(shot->width, shot->height)) * pixel_width(shot, depth);
    return aside.x * shot->camera.right_extent.xyz - aside.y * shot->camera.up_extent.xyz +
           depth * shot->camera.forward_focus.xyz;
}

/// From (0, 0) at the image's top left to (1, 1), and the depth.
INLINE float3 project(const Shot* shot, float3 point) {
    const float2 size = (float2)(shot->width, shot->height);
    const float depth = dot(point, shot->camera.forward_focus.xyz);
    const float2 aside = (float2)(dot(point, shot->camera.right_extent.xyz), -dot(point, shot->camera.up_extent.xyz));
    return (float3)(0.5f + aside / (pixel_width(shot, depth) * size), depth);
}

INLINE bool shows(const Shot* shot, int2 pixel) {
    return (uint)pixel.x < shot->width && (uint)pixel.y < shot->height;
}

INLINE uint place_of(const Shot* shot, int2 pixel) {
    return pixel.y * shot->width + pixel.x;
}

/// Where the middle of `pixel` was in the shot before, counted so that whole numbers are pixels' middles.
INLINE float2 place_before(const DenoiserStep* step, int2 pixel, float2 motion) {
    const float2 now = (convert_float2(pixel) + 0.5f) / (float2)(step->now.width, step->now.height);
    return (now + motion) * (float2)(step->before.width, step->before.height) - 0.5f;
}

#pragma once

// Maps between pixels and points. Points are in world axes, but relative to the camera's position.

#include "math/vector.h"
#include "shared/denoiser.h"

/// The width of a pixel at `depth`.
INLINE float pixel_width(const Projection* projection, float depth) {
    return 2 * projection->camera.up_extent.w / projection->height *
           (projection->camera.forward_focus.w == 0 ? 1 : depth);
}

/// From the camera's axis to the pixel's centre, in pixels.
INLINE float2 offset_from_axis(const Projection* projection, int2 pixel) {
    const float2 axis = 0.5f - projection->image_shift * (float2)(0.5f, -0.5f);
    return convert_float2(pixel) + 0.5f - axis * (float2)(projection->width, projection->height);
}

/// The point at `depth` on the ray through the pixel's centre.
INLINE float3 point_at(const Projection* projection, int2 pixel, float depth) {
    const float2 offset = offset_from_axis(projection, pixel) * pixel_width(projection, depth);
    return offset.x * projection->camera.right_extent.xyz - offset.y * projection->camera.up_extent.xyz +
           depth * projection->camera.forward_focus.xyz;
}

/// Returns the point's UV in xy, which is (0, 0) at the image's top left corner, and its depth in z. The UV leaves out
/// the lens's shift, which cancels in the motion between two frames.
INLINE float3 project(const Projection* projection, float3 point) {
    const float2 size = (float2)(projection->width, projection->height);
    const float depth = dot(point, projection->camera.forward_focus.xyz);
    const float2 offset =
        (float2)(dot(point, projection->camera.right_extent.xyz), -dot(point, projection->camera.up_extent.xyz));
    return (float3)(0.5f + offset / (pixel_width(projection, depth) * size), depth);
}

/// A plane through the surface that a pixel shows, in a form that is quick to evaluate for the pixels around it.
typedef struct {
    float sideways;   ///< the part of the distance that comes from the pixel's position, at a depth of 1
    float2 gradient;  ///< how that part changes with each pixel to the right and down
    float forwards;   ///< the part that comes from each unit of depth
    float offset;
    bool is_perspective;
} ScreenPlane;

/// The signed distance to the plane, times the length of its normal, of the point at `depth` in the pixel that lies
/// `pixels` away from the plane's own.
INLINE float distance_to_plane(const ScreenPlane* plane, float2 pixels, float depth) {
    const float sideways = plane->sideways + dot(plane->gradient, pixels);
    return (plane->is_perspective ? depth : 1) * sideways + depth * plane->forwards - plane->offset;
}

INLINE ScreenPlane screen_plane(const Projection* projection, int2 pixel, float depth, float3 normal) {
    const Camera* camera = &projection->camera;
    const float2 gradient = pixel_width(projection, 1) *
                            (float2)(dot(camera->right_extent.xyz, normal), -dot(camera->up_extent.xyz, normal));
    ScreenPlane plane = {dot(gradient, offset_from_axis(projection, pixel)), gradient,
                         dot(camera->forward_focus.xyz, normal), 0, camera->forward_focus.w != 0};
    plane.offset = distance_to_plane(&plane, 0, depth);
    return plane;
}

INLINE bool is_on_screen(const Projection* projection, int2 pixel) {
    return (uint)pixel.x < projection->width && (uint)pixel.y < projection->height;
}

INLINE uint pixel_index(const Projection* projection, int2 pixel) {
    return pixel.y * projection->width + pixel.x;
}

/// Where the centre of `pixel` was in the previous image, in coordinates whose whole numbers are the centres of pixels.
INLINE float2 previous_position(const DenoiserStep* step, int2 pixel, float2 motion) {
    const float2 uv = (convert_float2(pixel) + 0.5f) / (float2)(step->current.width, step->current.height);
    return (uv + motion) * (float2)(step->previous.width, step->previous.height) - 0.5f;
}

#pragma once

#include "integrators/path.h"
#include "math/sampling.h"

/// Samples are spread as the filter weighs them, so each counts for only its own pixel (Ernst et al. 2006).
INLINE float2 sample_pixel_filter(const View* view, float2 u) {
    if (view->pixel_filter == FILTER_BOX) return u;
    if (view->pixel_filter == FILTER_TENT) return 0.5f + (float2)(sample_tent(u.x), sample_tent(u.y));
    // The Gaussian is cut off at three standard deviations. `weight` is the part of it that lies within them.
    const float deviation = 0.42f, weight = 0.98889f;
    return 0.5f + deviation * safe_sqrt(-2 * native_log(1 - weight * u.x)) * on_circle(u.y);
}

/// Samples a point of the pixel and a point of the thin lens.
INLINE Ray generate_ray(const Camera* camera, const View* view, uint2 pixel, Sampler sampler) {
    const float2 in_pixel =
        view->through_pixel_centers ? (float2)(0.5f) : sample_pixel_filter(view, sample_2d(sampler, DIMENSION_PIXEL));
    const float2 uv = (convert_float2(pixel) + in_pixel) / (float2)(view->image_width, view->image_height);
    const float2 on_film = (float2)(2 * uv.x - 1, 1 - 2 * uv.y) + view->image_shift;
    const float3 right = camera->right_extent.xyz, up = camera->up_extent.xyz;
    const float3 offset = on_film.x * camera->right_extent.w * right + on_film.y * camera->up_extent.w * up;
    const float focus = camera->forward_focus.w, aperture = camera->position_aperture.w;
    float3 origin = camera->position_aperture.xyz, direction = camera->forward_focus.xyz;
    if (focus == 0) {
        origin += offset;
    } else if (aperture == 0 || view->through_pixel_centers) {
        direction += offset;
    } else {
        const float2 lens = aperture * sample_uniform_disc(sample_2d(sampler, DIMENSION_LENS));
        origin += lens.x * right + lens.y * up;
        direction += offset - (lens.x * right + lens.y * up) / focus;
    }
    Ray ray = make_ray(origin, unit(direction), FAR_AWAY, sample_bits(sampler, DIMENSION_CAMERA_BITS));
    // `direction` advances by 1 along the camera's axis.
    ray.t_min = view->near_distance * dot(direction, ray.direction);
    return ray;
}

/// For rays that stand for the whole picture. Its numbers are independent of those of every pixel.
INLINE Sampler whole_image_sampler(const View* view, uint index) {
    return make_sampler(view->seed, (uint2)(0xFFFF), index);
}

INLINE uint2 random_pixel(const View* view, Sampler sampler) {
    return convert_uint2(sample_2d(sampler, FIRST_FREE_DIMENSION + 1) *
                         (float2)(view->image_width, view->image_height));
}

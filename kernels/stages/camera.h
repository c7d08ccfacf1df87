#pragma once

#include "geometry/traversal.h"
#include "math/warps.h"
#include "stages/path.h"
#include "stages/pixels.h"

// The `camera` strategy. A kernel starts with RECEIVE_CAMERA, before any work-item returns, and then has `camera`.
#if CAMERA_ROUTE_constant
#define CAMERA_PARAMETER __constant Camera* camera_argument
#define RECEIVE_CAMERA const Camera camera = *camera_argument
#elif CAMERA_ROUTE_value
#define CAMERA_PARAMETER const Camera camera_argument
#define RECEIVE_CAMERA const Camera camera = camera_argument
#elif CAMERA_ROUTE_local
// The barrier is for PoCL 3.1, whose wait does nothing.
#define CAMERA_PARAMETER __global const float4* camera_argument
#define RECEIVE_CAMERA                                                                                              \
    __local Camera local_camera;                                                                                    \
    event_t copied =                                                                                                \
        async_work_group_copy((__local float4*)&local_camera, camera_argument, sizeof(Camera) / sizeof(float4), 0); \
    wait_group_events(1, &copied);                                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                   \
    const Camera camera = local_camera
#endif

/// A box filter over the pixel, and a thin lens.
INLINE Ray camera_ray(const Camera* camera, const View* view, uint2 pixel, Sampler sampler) {
    const float2 place =
        (convert_float2(pixel) + sample_2d(sampler, DIMENSION_PIXEL)) / (float2)(view->image_width, view->image_height);
    const float3 right = camera->right_extent.xyz, up = camera->up_extent.xyz;
    const float3 aside =
        (2 * place.x - 1) * camera->right_extent.w * right + (1 - 2 * place.y) * camera->up_extent.w * up;
    const float focus = camera->forward_focus.w, aperture = camera->position_aperture.w;
    float3 origin = camera->position_aperture.xyz, direction = camera->forward_focus.xyz;
    if (focus == 0) {
        origin += aside;
    } else if (aperture == 0) {
        direction += aside;
    } else {
        const float2 lens = aperture * uniform_disc(sample_2d(sampler, DIMENSION_LENS));
        origin += lens.x * right + lens.y * up;
        direction += aside - (lens.x * right + lens.y * up) / focus;
    }
    return make_ray(origin, unit(direction), FAR_AWAY, sample_bits(sampler, DIMENSION_CAMERA_NOISE));
}

/// The cone is half a pixel wide, as the samples already spread over the pixel.
INLINE Path start_path(const Camera* camera, const View* view) {
    const float half_pixel = camera->up_extent.w / view->image_height;
    const uint cone = camera->forward_focus.w == 0 ? pack_cone(half_pixel, 0) : pack_cone(0, half_pixel);
    const Path path = {(float3)(1), STILL_IN_SIGHT, NO_DIRECTION, cone, NONE};
    return path;
}

/// Returns the sample's value so far: its alpha, and the layer `cost`, which only the walk knows.
INLINE float4 trace_camera_ray(const Scene* scene, const View* view, Ray ray, Hit* hit) {
    const Query query = {.any_hit = false, .compressed = COMPRESSED_FOR_CAMERA};
    const Walk walk = trace_ray(scene, ray, query);
    *hit = walk.hit;
    const float cost = SHOWS_LAYERS && view->layer == LAYER_COST ? walk.steps : 0;
    return (float4)(cost, cost, cost, !view->transparent_background || hit->slot != NONE);
}

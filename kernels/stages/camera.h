#pragma once

#include "geometry/packet.h"
#include "math/warps.h"
#include "stages/path.h"
#include "stages/pixels.h"

// The `camera` strategy. A kernel starts with RECEIVE_CAMERA, before any work-item returns, and then has `camera`.
#if CAMERA_ROUTE_constant
#define CAMERA_PARAMETER __constant Camera* camera_argument
#define RECEIVE_CAMERA const Camera camera = *camera_argument
#elif CAMERA_ROUTE_global
#define CAMERA_PARAMETER __global const Camera* camera_argument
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

/// A path up to its first hit.
typedef struct {
    uint index;    ///< in its wave
    bool is_live;  ///< whether its pixel is in the region
    Sampler sampler;
    Ray ray;
    Hit hit;
    float4 sample;  ///< the layer `cost`, which only the walk knows; and alpha, negated for the background
} Start;

#define PACKET_WIDTH (PACKET_SIZE > 1 ? 4 : 1)

INLINE uint2 packet_pixel(uint2 corner, uint lane) {
    return corner + (uint2)(lane % PACKET_WIDTH, lane / PACKET_WIDTH);
}

/// Fills PACKET_SIZE `starts`, unless this work-item has none: the one at a packet's top left has all its pixels.
INLINE bool start_paths(const Scene* scene, const Camera* camera, const View* view, Wave wave, Start* starts) {
    const uint2 corner = launched_pixel(wave.shift_x, wave.shift_y);
    const uint sample = get_global_id(2);
    if (get_local_id(0) % PACKET_WIDTH != 0 || get_local_id(1) % (PACKET_SIZE / PACKET_WIDTH) != 0) return false;
    if (!is_in_wave(wave, corner)) return false;

    Ray rays[PACKET_SIZE];
    Found found[PACKET_SIZE];
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const uint2 pixel = packet_pixel(corner, i);
        starts[i].index = path_of(wave, pixel, sample);
        starts[i].is_live = is_in_window(view->region, pixel);
        starts[i].sampler = make_sampler(view->seed, pixel, wave.first_sample + sample);
        rays[i] = camera_ray(camera, view, pixel, starts[i].sampler);
        if (!starts[i].is_live) rays[i].t_max = 0;
    }
    trace_coherent(scene, rays, found);
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const float cost = SHOWS_LAYERS && view->layer == LAYER_COST ? found[i].work.x + found[i].work.y : 0;
        starts[i].ray = rays[i];
        starts[i].hit = found[i].hit;
        starts[i].sample = (float4)(cost, cost, cost,
                                    found[i].hit.slot != NONE      ? 1
                                    : view->transparent_background ? 0
                                                                   : -1);
    }
    return true;
}

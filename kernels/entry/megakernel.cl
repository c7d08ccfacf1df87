#include "stages/camera.h"
#include "stages/shade.h"

/// Adds to the start's sample. Returns the number of rays after the camera's.
INLINE uint follow_path(const Scene* scene, const View* view, Path path, Start* start) {
    Ray ray = start->ray;
    Hit hit = start->hit;
    uint shadow_rays = 0;
    for (uint bounce = 0;; ++bounce) {
        const Outcome outcome = shade(scene, view, start->sampler, bounce, path, ray, hit);
        start->sample.xyz += outcome.light;
        if (has_shadow_ray(&outcome)) {
            ++shadow_rays;
            if (trace_ray(scene, outcome.shadow_ray, SHADOW_QUERY).hit.slot == NONE) {
                start->sample.xyz += outcome.shadowed_light;
            }
        }
        if (!outcome.goes_on) return bounce + shadow_rays;
        ray = outcome.next_ray;
        path = outcome.path;
        hit = trace_ray(scene, ray, BOUNCE_QUERY).hit;
    }
}

__kernel void megakernel(CAMERA_PARAMETER, SCENE_PARAMETERS, const View view, const Wave wave,
                         __global Counters* counters, __global float4* restrict samples) {
    RECEIVE_CAMERA;
    const Scene scene = SCENE_FROM_PARAMETERS;
    Start starts[PACKET_SIZE];
    uint rays = 0;
    if (start_paths(&scene, &camera, &view, wave, starts)) {
#pragma unroll 1
        for (uint i = 0; i < PACKET_SIZE; ++i) {
            if (starts[i].is_live) rays += follow_path(&scene, &view, start_path(&camera, &view), starts + i);
            samples[starts[i].index] = starts[i].sample;
        }
    }
    rays = warp_sum(rays);
    if (rays > 0 && is_first_lane()) atomic_add(&counters[0].shadows, rays);
}

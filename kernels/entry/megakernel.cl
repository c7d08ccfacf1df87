#include "stages/camera.h"
#include "stages/shade.h"

/// Returns the number of rays.
INLINE uint trace_path(const Scene* scene, const Camera* camera, const View* view, uint2 pixel, Sampler sampler,
                       float4* sample) {
    const Query nearest = {.any_hit = false, .compressed = COMPRESSED_FOR_BOUNCES};
    const Query blocking = {.any_hit = true, .compressed = COMPRESSED_FOR_BOUNCES};
    Ray ray = camera_ray(camera, view, pixel, sampler);
    Path path = start_path(camera, view);
    Hit hit;
    *sample = trace_camera_ray(scene, view, ray, &hit);
    uint shadow_rays = 0;
    for (uint bounce = 0;; ++bounce) {
        const Outcome outcome = shade(scene, view, sampler, bounce, path, ray, hit);
        sample->xyz += outcome.light;
        if (has_shadow_ray(&outcome)) {
            ++shadow_rays;
            if (trace_ray(scene, outcome.shadow_ray, blocking).hit.slot == NONE) sample->xyz += outcome.shadowed_light;
        }
        if (!outcome.goes_on) return 1 + bounce + shadow_rays;
        ray = outcome.next_ray;
        path = outcome.path;
        hit = trace_ray(scene, ray, nearest).hit;
    }
}

__kernel void megakernel(CAMERA_PARAMETER, SCENE_PARAMETERS, const View view, const Wave wave,
                         __global Counters* counters, __global float4* restrict samples) {
    RECEIVE_CAMERA;
    const Scene scene = SCENE_FROM_PARAMETERS;
    const uint index = get_global_id(0);
    uint rays = 0;
    if (index < wave.pixels * wave.samples) {
        float4 sample;
        rays = trace_path(&scene, &camera, &view, image_pixel(&view, wave, index), path_sampler(&view, wave, index),
                          &sample);
        samples[index] = sample;
    }
    warp_reserve(&counters[0].paths, warp_sum(rays));
}

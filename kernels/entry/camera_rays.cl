#include "stages/camera.h"

/// Starts the wave's paths, and traces their first rays.
__kernel void camera_rays(CAMERA_PARAMETER, SCENE_PARAMETERS, const View view, const Wave wave,
                          __global Counters* restrict counters, __global QueuedRay* restrict rays,
                          __global QueuedPath* restrict paths, __global Hit* restrict hits,
                          __global float4* restrict samples) {
    RECEIVE_CAMERA;
    const Scene scene = SCENE_FROM_PARAMETERS;
    const uint index = get_global_id(0), count = wave.pixels * wave.samples;
    if (index >= count) return;
    if (index == 0) counters[0].paths = count;

    const Ray ray = camera_ray(&camera, &view, image_pixel(&view, wave, index), path_sampler(&view, wave, index));
    rays[index] = queue_ray(ray, as_float(index));
    paths[index] = queue_path(start_path(&camera, &view));
    Hit hit;
    samples[index] = trace_camera_ray(&scene, &view, ray, &hit);
    hits[index] = hit;
}

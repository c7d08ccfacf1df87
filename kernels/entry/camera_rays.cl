#include "stages/camera.h"

/// Starts the wave's paths, and traces their first rays.
__kernel void camera_rays(CAMERA_PARAMETER, SCENE_PARAMETERS, const View view, const Wave wave,
                          __global Counters* restrict counters, __global QueuedRay* restrict rays,
                          __global QueuedPath* restrict paths, __global Hit* restrict hits,
                          __global float4* restrict samples) {
    RECEIVE_CAMERA;
    const Scene scene = SCENE_FROM_PARAMETERS;
    Start starts[PACKET_SIZE];
    if (!start_paths(&scene, &camera, &view, wave, starts)) return;
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const uint index = starts[i].index;
        if (index == 0) counters[0].paths = wave.width * wave.height * wave.samples;
        rays[index] = queue_ray(starts[i].ray, as_float(index));
        paths[index] = queue_path(start_path(&camera, &view));
        hits[index] = starts[i].hit;
        samples[index] = starts[i].sample;
    }
}

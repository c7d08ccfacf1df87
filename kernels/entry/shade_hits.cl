#include "stages/pixels.h"
#include "stages/shade.h"

/// Shades one bounce's hits, and queues their shadow rays and the paths that go on.
__kernel void shade_hits(SCENE_PARAMETERS, const View view, const Wave wave, const uint bounce,
                         __global Counters* counters, __global const QueuedRay* restrict rays,
                         __global const QueuedPath* restrict paths, __global const Hit* restrict hits,
                         __global QueuedRay* restrict next_rays, __global QueuedPath* restrict next_paths,
                         __global QueuedRay* restrict shadow_rays, __global float4* restrict shadow_light_and_path,
                         __global float4* restrict samples) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const uint index = get_global_id(0), count = counters[bounce].paths;
    if (warp_count(index < count) == 0) return;

    Outcome outcome = {.shadowed_light = (float3)(0), .goes_on = false};
    uint path = 0;
    if (index < count) {
        const QueuedRay ray = rays[index];
        path = as_uint(ray.direction_tag.w);
        outcome = shade(&scene, &view, path_sampler(&view, wave, path), bounce, dequeue_path(paths[index]),
                        dequeue_ray(ray, FAR_AWAY), hits[index]);
        if (any(outcome.light != 0)) samples[path] += (float4)(outcome.light, 0);
    }

    const uint shadow = warp_append(&counters[bounce].shadows, has_shadow_ray(&outcome));
    const uint next = warp_append(&counters[bounce + 1].paths, outcome.goes_on);
    if (has_shadow_ray(&outcome)) {
        shadow_rays[shadow] = queue_ray(outcome.shadow_ray, outcome.shadow_ray.t_max);
        shadow_light_and_path[shadow] = (float4)(outcome.shadowed_light, as_float(path));
    }
    if (outcome.goes_on) {
        next_rays[next] = queue_ray(outcome.next_ray, as_float(path));
        next_paths[next] = queue_path(outcome.path);
    }
}

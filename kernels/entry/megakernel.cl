// The pipeline in which one work-item follows one path, from its first hit to its end.

#include "integrators/integrators.h"
#include "integrators/panes.h"
#include "integrators/wave.h"

/// Returns the path's sample, and adds the number of rays that it traced to `*ray_count`.
INLINE float4 follow_path(const Scene* scene, const Guide* guide, const View* view, Sampler sampler, Path path, Ray ray,
                          Hit hit, uint* ray_count) {
    float4 sample = 0;
    for (bool is_first = true;; is_first = false) {
        ShadeResult result;
        clear_result(&result);
        shade(scene, guide, view, sampler, &path, ray, hit, &result);
        sample.xyz += result.radiance;
        if (is_first) sample.w = first_sample_w(view, hit, &result);
        if (result.alpha < 1) sample.w = -result.alpha;
        if (needs_tracing(&result.shadow)) {
            ++*ray_count;
            sample.xyz += trace_shadow_ray(scene, &result.shadow);
        }
        if (!result.continues) return sample;
        ++*ray_count;
        ray = result.next_ray;
        hit = trace_ray(scene, ray, BOUNCE_QUERY).hit;
    }
}

__kernel void megakernel(SCENE_PARAMETERS, GUIDE_PARAMETERS const View view, const Wave wave,
                         __global const BatchView* batch_views, __global const uint* active_tiles,
                         __global const MediumStack* camera_media, __global const GBufferSample* restrict gbuffer,
                         __global QueueCounters* counters, __global float4* restrict samples) {
    const Guide guide = GUIDE_FROM_PARAMETERS;
    const uint index = get_global_id(0);
    uint ray_count = 0;
    if (index < path_count(wave)) {
        const uint view_index = path_view(wave, index);
        const Scene scene = SCENE_OF_VIEW(view_index);
        const View own = own_view(view, batch_views, view_index);
        const GBufferSample sample = gbuffer[index];
        samples[index] = follow_path(&scene, &guide, &view, path_sampler(&view, wave, active_tiles, index),
                                     start_path(&own, camera_media[view_index]), camera_ray_of(sample),
                                     first_hit_of(sample), &ray_count);
    }
    ray_count = warp_sum(ray_count);
    if (ray_count > 0 && is_first_lane()) atomic_add(&counters[0].rays, ray_count);
}

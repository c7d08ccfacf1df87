// The wavefront's shading stage. It alternates with secondary_rays.cl, and a round is one launch of each.

#include "integrators/integrators.h"
#include "integrators/wave.h"

// The kernel waits mostly for memory, so more warps at once are worth a few spills.
#define MAX_REGISTERS 80
#define MAX_GENERAL_REGISTERS 128

/// Shades one hit for each work-item, and appends the rays that result to the queues. Round 0 starts the paths from the
/// G-buffer. A later round takes them from the queues that the round before it filled.
__kernel void shade_hits(SCENE_PARAMETERS, GUIDE_PARAMETERS const View view, const Wave wave,
                         __global const BatchView* batch_views, __global const uint* active_tiles,
                         const uint round_index, __global const MediumStack* camera_media,
                         __global const GBufferSample* restrict gbuffer, __global const QueuedRay* restrict rays,
                         __global const QueuedPath* restrict paths, __global const float* restrict pane_distances,
                         __global const uint* restrict guide_states, __global const QueuedHit* restrict hits,
                         __global const float* restrict hit_distances, __global const ushort* restrict touching_faces,
                         __global QueueCounters* counters, __global QueuedRay* restrict next_rays,
                         __global QueuedPath* restrict next_paths, __global float* restrict next_pane_distances,
                         __global uint* restrict next_guide_states, __global QueuedShadowRay* restrict shadow_rays,
                         __global QueuedLight* restrict shadow_lights, __global uint* restrict shadow_mis,
                         __global float4* restrict samples) {
    const Guide guide = GUIDE_FROM_PARAMETERS;
    const uint entry = get_global_id(0), count = round_index == 0 ? path_count(wave) : counters[round_index - 1].rays;
    // The lanes past the end of the queue stay for the votes below, unless their whole warp is past it.
    if (warp_count(entry < count) == 0) return;

    ShadeResult result;
    clear_result(&result);
    Path path;
    uint index = entry;
    if (entry < count) {
        Ray ray;
        Hit hit;
        if (round_index == 0) {
            const GBufferSample sample = gbuffer[entry];
            const View own = own_view(view, batch_views, path_view(wave, entry));
            path = start_path(&own, HAS_GLASS ? camera_media[path_view(wave, entry)] : AIR);
            ray = camera_ray_of(sample);
            hit = first_hit_of(sample);
        } else {
            const QueuedRay queued_ray = rays[entry];
            index = queued_ray.path;
            path = dequeue_path(paths[entry]);
            if (HAS_THIN) path.pane_distance = pane_distances[entry];
            if (IS_GUIDED) dequeue_guide_state(guide_states[entry], &path);
            ray = dequeue_ray(queued_ray);
            hit = dequeue_hit(hits[entry], hit_distances[entry], HAS_GLASS ? touching_faces[entry] : 0);
        }
        const Scene scene = SCENE_OF_VIEW(path_view(wave, index));
        shade(&scene, &guide, &view, path_sampler(&view, wave, active_tiles, index), &path, ray, hit, &result);
        if (round_index == 0) {
            samples[index] = (float4)(result.radiance, first_sample_w(&view, hit, &result));
        } else if (any(result.radiance != 0)) {
            samples[index] += (float4)(result.radiance, 0);
        }
        if (result.alpha < 1) samples[index].w = -result.alpha;
    }

    const uint shadow_entry = warp_append(&counters[round_index].shadow_rays, needs_tracing(&result.shadow));
    const uint next_entry = warp_append(&counters[round_index].rays, result.continues);
    if (needs_tracing(&result.shadow)) {
        const Ray ray = result.shadow.ray;
        shadow_rays[shadow_entry] = (QueuedShadowRay){pack3(ray.origin), ray.seed, pack3(ray.direction), ray.t_max};
        shadow_lights[shadow_entry] = (QueuedLight){pack3(result.shadow.radiance), index};
        if (HAS_THIN) shadow_mis[shadow_entry] = result.shadow.mis;
    }
    if (result.continues) {
        const Ray ray = result.next_ray;
        next_rays[next_entry] = (QueuedRay){pack3(ray.origin), ray.seed, pack3(ray.direction), index};
        next_paths[next_entry] = queue_path(path);
        if (HAS_THIN) next_pane_distances[next_entry] = path.pane_distance;
        if (IS_GUIDED) next_guide_states[next_entry] = queue_guide_state(path);
    }
}

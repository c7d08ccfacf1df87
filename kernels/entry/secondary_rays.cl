// The wavefront's tracing stage, for the rays that one round of shade_hits.cl queued.

#include "integrators/panes.h"
#include "traversal/stream.h"

// With fewer registers the loop spills, and the rare cases in it would otherwise take more.
#define MAX_REGISTERS 72

/// Either the queue of bounce rays or the queue of shadow rays.
struct Stream {
    bool holds_shadow_rays;
    __global const QueuedRay* rays;
    __global QueuedHit* hits;
    __global float* hit_distances;
    __global ushort* touching_faces;
    __global const QueuedShadowRay* shadow_rays;
    __global const QueuedLight* shadow_lights;
    __global const uint* shadow_mis;
    __global float4* samples;
    const Hit* panes;
    uint paths_per_view;
};

INLINE uint view_of_ray(const Stream* stream, uint index) {
    const uint path = stream->holds_shadow_rays ? stream->shadow_lights[index].path : stream->rays[index].path;
    return path / stream->paths_per_view;
}

INLINE Ray load_ray(const Stream* stream, uint index) {
    return stream->holds_shadow_rays ? dequeue_shadow_ray(stream->shadow_rays[index])
                                     : dequeue_ray(stream->rays[index]);
}

INLINE void store_result(const Stream* stream, const Scene* scene, uint index, TraceResult result) {
    const Hit hit = result.hit;
    if (!stream->holds_shadow_rays) {
        stream->hits[index] = queue_hit(hit);
        stream->hit_distances[index] = hit.distance;
        if (HAS_GLASS) stream->touching_faces[index] = hit.touching;
    } else if (is_miss(hit)) {
        const QueuedLight light = stream->shadow_lights[index];
        float3 radiance = unpack3(light.radiance);
        if (HAS_THIN && result.pane_count > 0) {
            radiance *= weight_of_panes(scene, load_ray(stream, index), stream->shadow_mis[index], stream->panes,
                                        result.pane_count);
        }
        // A path has at most one shadow ray in the queue, so its sample needs no atomic addition.
        stream->samples[light.path] += (float4)(radiance, 0);
    }
}

/// The two queues share one launch, so that the shadow rays keep the device busy while the longest bounce rays finish.
__kernel void secondary_rays(SCENE_PARAMETERS, const uint round_index, const uint paths_per_view,
                             __global QueueCounters* counters, __global const QueuedRay* restrict rays,
                             __global QueuedHit* restrict hits, __global float* restrict hit_distances,
                             __global ushort* restrict touching_faces,
                             __global const QueuedShadowRay* restrict shadow_rays,
                             __global const QueuedLight* restrict shadow_lights,
                             __global const uint* restrict shadow_mis, __global float4* restrict samples) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    __global QueueCounters* queued = counters + round_index;
    const Stream bounces = {.holds_shadow_rays = false,
                            .rays = rays,
                            .hits = hits,
                            .hit_distances = hit_distances,
                            .touching_faces = touching_faces,
                            .paths_per_view = paths_per_view};
    trace_stream(&scene, &bounces, queued->rays, &queued->rays_taken, BOUNCE_QUERY);

    Hit panes[MAX_PANES];
    const Stream shadows = {.holds_shadow_rays = true,
                            .shadow_rays = shadow_rays,
                            .shadow_lights = shadow_lights,
                            .shadow_mis = shadow_mis,
                            .samples = samples,
                            .panes = panes,
                            .paths_per_view = paths_per_view};
    trace_stream(&scene, &shadows, queued->shadow_rays, &queued->shadow_rays_taken, SHADOW_QUERY(panes));
}

#include "geometry/stream.h"
#include "shared/frame.h"
#include "stages/path.h"

struct Stream {
    bool holds_shadow_rays;
    __global const QueuedRay* rays;
    __global Hit* hits;
    __global const float4* light_and_path;
    __global float4* samples;
};

INLINE Ray load_ray(const Stream* stream, uint index) {
    const QueuedRay queued = stream->rays[index];
    return dequeue_ray(queued, stream->holds_shadow_rays ? queued.direction_tag.w : FAR_AWAY);
}

/// A path has at most one shadow ray in the queue, so its sample needs no atomics.
INLINE void store_result(const Stream* stream, const Scene* scene, uint index, Found found) {
    if (!stream->holds_shadow_rays) {
        stream->hits[index] = found.hit;
    } else if (found.hit.slot == NONE) {
        const float4 light = stream->light_and_path[index];
        stream->samples[as_uint(light.w)] += (float4)(light.xyz, 0);
    }
}

/// The rays that leave one bounce's hits. The two queues share a launch, so that the shadow rays keep the device busy
/// while the longest bounce rays finish.
__kernel void secondary_rays(SCENE_PARAMETERS, const uint bounce, __global Counters* counters,
                             __global const QueuedRay* restrict next_rays, __global Hit* restrict hits,
                             __global const QueuedRay* restrict shadow_rays,
                             __global const float4* restrict light_and_path, __global float4* restrict samples) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream bounces = {.holds_shadow_rays = false, .rays = next_rays, .hits = hits};
    trace_stream(&scene, &bounces, counters[bounce + 1].paths, &counters[bounce + 1].paths_taken, BOUNCE_QUERY);

    const Stream shadows = {true, shadow_rays, .light_and_path = light_and_path, .samples = samples};
    trace_stream(&scene, &shadows, counters[bounce].shadows, &counters[bounce].shadows_taken, SHADOW_QUERY);
}

#include "geometry/stream.h"
#include "shared/frame.h"
#include "stages/path.h"

struct Stream {
    __global const QueuedRay* rays;
    __global const float4* light_and_path;
    __global float4* samples;
};

INLINE Ray load_ray(const Stream* stream, uint index) {
    const QueuedRay queued = stream->rays[index];
    return dequeue_ray(queued, queued.direction_tag.w);
}

INLINE void store_result(const Stream* stream, const Scene* scene, uint index, const Walk* walk) {
    if (walk->hit.slot != NONE) return;
    const float4 light = stream->light_and_path[index];
    stream->samples[as_uint(light.w)] += (float4)(light.xyz, 0);
}

/// A path has at most one ray in the queue, so its sample needs no atomics.
__kernel void shadow_rays(SCENE_PARAMETERS, const uint bounce, __global Counters* counters,
                          __global const QueuedRay* restrict rays, __global const float4* restrict light_and_path,
                          __global float4* restrict samples) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, light_and_path, samples};
    const Query query = {.any_hit = true, .compressed = COMPRESSED_FOR_BOUNCES};
    trace_stream(&scene, &stream, counters[bounce].shadows, &counters[bounce].shadows_taken, query);
}

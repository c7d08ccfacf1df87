#include "geometry/stream.h"
#include "shared/frame.h"
#include "stages/path.h"

struct Stream {
    __global const QueuedRay* rays;
    __global Hit* hits;
};

INLINE Ray load_ray(const Stream* stream, uint index) {
    return dequeue_ray(stream->rays[index], FAR_AWAY);
}

INLINE void store_result(const Stream* stream, const Scene* scene, uint index, const Walk* walk) {
    stream->hits[index] = walk->hit;
}

__kernel void bounce_rays(SCENE_PARAMETERS, const uint bounce, __global Counters* counters,
                          __global const QueuedRay* restrict rays, __global Hit* restrict hits) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, hits};
    const Query query = {.any_hit = false, .compressed = COMPRESSED_FOR_BOUNCES};
    trace_stream(&scene, &stream, counters[bounce].paths, &counters[bounce].paths_taken, query);
}

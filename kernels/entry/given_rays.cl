// The `trace` command: rays and hits as its files hold them.

#include "geometry/stream.h"

struct Stream {
    __global const float4* rays;
    __global const uint* sources;  ///< for each slot, 4 * its triangle's number + the corner that the slot starts at
    __global float4* hits;
};

INLINE Ray load_ray(const Stream* stream, uint index) {
    const float4 origin = stream->rays[2 * index], direction = stream->rays[2 * index + 1];
    const Ray ray = {origin.xyz, direction.xyz, fmax(origin.w, 0.0f), fmin(direction.w, FAR_AWAY), 0};
    return ray;
}

INLINE void store_result(const Stream* stream, const Scene* scene, uint index, const Walk* walk) {
    float4 result = -1;
    if (walk->hit.slot != NONE) {
        const uint source = stream->sources[walk->hit.slot];
        const float3 weights = (float3)(1 - walk->hit.u - walk->hit.v, walk->hit.u, walk->hit.v);
        const float2 uv = source & 2 ? weights.zx : source & 1 ? weights.xy : weights.yz;
        const uint first = HAS_INSTANCES ? scene->instances[walk->hit.instance].first_triangle : 0;
        result = (float4)(walk->ray.t_max, uv, (float)(first + source / 4));
    }
    stream->hits[index] = result;
}

__kernel void coherent_rays(SCENE_PARAMETERS, const uint count, __global const float4* restrict rays,
                            __global const uint* restrict sources, __global float4* restrict hits) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, sources, hits};
    const Query query = {.any_hit = false, .compressed = COMPRESSED_FOR_CAMERA};
    const uint index = get_global_id(0);
    if (index >= count) return;
    const Walk walk = trace_ray(&scene, load_ray(&stream, index), query);
    store_result(&stream, &scene, index, &walk);
}

/// Launches take turns with the two counters: each starts from one, and clears the other for the next.
__kernel void incoherent_rays(SCENE_PARAMETERS, const uint count, __global const float4* restrict rays,
                              __global const uint* restrict sources, __global float4* restrict hits,
                              __global uint* taken, const uint turn) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, sources, hits};
    const Query query = {.any_hit = false, .compressed = COMPRESSED_FOR_BOUNCES};
    if (get_global_id(0) == 0) taken[1 - turn] = 0;
    trace_stream(&scene, &stream, count, taken + turn, query);
}

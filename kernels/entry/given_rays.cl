// The kernels of the `trace` command. Rays and hits have the layout of that command's files.

#include "traversal/packet.h"
#include "traversal/stream.h"

struct Stream {
    __global const float4* rays;
    __global const uint* sources;  ///< from the host's triangle_sources
    __global float4* hits;
};

INLINE uint view_of_ray(const Stream* stream, uint index) {
    return 0;
}

INLINE Ray load_ray(const Stream* stream, uint index) {
    const float4 origin = stream->rays[2 * index], direction = stream->rays[2 * index + 1];
    const Ray ray = {origin.xyz, direction.xyz, fmax(origin.w, 0.0f), fmin(direction.w, FAR_AWAY), 0};
    return ray;
}

INLINE void store_result(const Stream* stream, const Scene* scene, uint index, TraceResult traced) {
    const Hit hit = traced.hit;
    float4 result = -1;
    if (!is_miss(hit)) {
        const uint source = stream->sources[hit.triangle];
        const float3 weights =
            (float3)(1 - hit.u - hit.v, source & 4 ? (float2)(hit.v, hit.u) : (float2)(hit.u, hit.v));
        const float2 uv = source & 2 ? weights.zx : source & 1 ? weights.xy : weights.yz;
        const uint first = HAS_INSTANCES ? scene->instances[hit.instance].first_triangle : 0;
        result = (float4)(hit.distance, uv, (float)(first + source / 8));
    }
    stream->hits[index] = COUNTS_WORK ? convert_float4(traced.work) : result;
}

INLINE Query geometric(Query query) {
    query.is_geometric = true;
    return query;
}

__kernel void coherent_rays(SCENE_PARAMETERS, const uint count, __global const float4* restrict rays,
                            __global const uint* restrict sources, __global float4* restrict hits) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, sources, hits};
    const uint first = get_global_id(0) * PACKET_SIZE;
    if (WARP_SIZE == 1 && first >= count) return;
    Ray packet[PACKET_SIZE];
    TraceResult results[PACKET_SIZE];
    for (uint i = 0; i < PACKET_SIZE; ++i) packet[i] = load_ray(&stream, min(first + i, count - 1));
    trace_coherent(&scene, packet, results, geometric(CAMERA_QUERY));
    for (uint i = 0; i < PACKET_SIZE && first + i < count; ++i) store_result(&stream, &scene, first + i, results[i]);
}

/// `taken` has two counters. A launch uses the one that `turn` names, and clears the other for the next launch.
__kernel void incoherent_rays(SCENE_PARAMETERS, const uint count, __global const float4* restrict rays,
                              __global const uint* restrict sources, __global float4* restrict hits,
                              __global uint* taken, const uint turn) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Stream stream = {rays, sources, hits};
    if (get_global_id(0) == 0) taken[1 - turn] = 0;
    trace_stream(&scene, &stream, count, taken + turn, geometric(BOUNCE_QUERY));
}

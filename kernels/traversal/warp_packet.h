#pragma once

// Traces the coherent rays of a GPU's warp as one packet.
//
// Each box is tested only once, against intervals that bound the origins and the directions of all the rays (Wald,
// Boulos and Shirley 2007). Triangles are tested against every ray, each in its own lane.
//
// There is no stack. The children that are still to be visited form a priority queue, in which each lane holds at most
// one. A step takes out the nearest child. If that is a node, four free lanes test one of its boxes each, and keep what
// they find. So nothing is sorted, and nothing is written to memory.
//
// The packet gives up if its queue is full, if it meets an instance, or if it has tested so many leaves that its rays
// evidently see different triangles. Each lane then copies the queue to its own stack, and goes on alone.

#include "traversal/traversal.h"

#if WARPS_TRACE_PACKETS

#define MAX_PACKET_LEAVES 8

/// A key of the queue is the distance to a child's box, with these bits replaced by the lane that holds the child.
#define LANE_MASK 31u

/// Bounds the rays along one axis. The distances at which they enter and leave a slab are the dot products of `near`
/// and `far` with (low plane, high plane, 1). One of the first two factors is 0, which picks a plane without a branch.
typedef struct {
    float3 near, far;
} AxisBounds;

INLINE float warp_least(float value) {
    const uint bits = as_uint(value), least = warp_min(bits ^ ((int)bits >> 31 | INT_MIN));
    return as_float(least ^ ((int)~least >> 31 | INT_MIN));
}

/// Returns false unless all the directions have the same sign.
INLINE bool bound_axis(float origin, float scale, AxisBounds* bounds) {
    const uint least = warp_min(as_uint(scale)), most = warp_max(as_uint(scale));
    const bool rises = (int)least >= 0;
    const float first = warp_least(origin), last = -warp_least(-origin);
    const BoxRay ray = make_box_bundle(rises ? last : first, as_float(least), rises ? first : last, as_float(most));
    bounds->near = (float3)(rises ? ray.near_scale.x : 0, rises ? 0 : ray.near_scale.x, ray.near_offset.x);
    bounds->far = (float3)(rises ? 0 : ray.far_scale.x, rises ? ray.far_scale.x : 0, ray.far_offset.x);
    return (int)(least ^ most) >= 0;
}

/// `planes` points to the child's entry in the first row of a FullNode. An unused child gives NaN, which is a miss.
INLINE uint test_child(__global const float* planes, const AxisBounds* axes) {
    float near[3], far[3];
#pragma unroll
    for (int i = 0; i < 3; ++i) {
        const float low = planes[8 * i], high = planes[8 * i + 4];
        near[i] = fma(low, axes[i].near.x, fma(high, axes[i].near.y, axes[i].near.z));
        far[i] = fma(low, axes[i].far.x, fma(high, axes[i].far.y, axes[i].far.z));
    }
    return entry_key(near[0], near[1], near[2], far[0], far[1], far[2]);
}

/// Takes a traversal that has just started as far as the packet can. All the lanes of a warp must call it together.
INLINE void traverse_as_warp(const Scene* scene, Traversal* state, Stack* stack, Query query) {
    const float3 origin = state->ray.origin, scale = state->box_ray.near_scale;
    AxisBounds axes[3];
    const bool is_coherent = bound_axis(origin.x, scale.x, axes) & bound_axis(origin.y, scale.y, axes + 1) &
                             bound_axis(origin.z, scale.z, axes + 2);
    if (warp_count(!is_coherent || !isfinite(dot(origin, scale))) > 0) return;

    uint child = scene->root, key = is_first_lane() ? 0 : MISSED, last;
    for (uint leaves = 0;; ++leaves) {
        last = warp_max(last_key(state->ray.t_max)) | LANE_MASK;
        uint nearest = warp_min(key), next = warp_broadcast(child, nearest);
        while (true) {
            const bool is_free = key == nearest || key > last;
            const uint free_lanes = warp_ballot(is_free), slot = popcount(free_lanes & lanes_before());
            if (nearest > last || next >= CHILD_PAIR || popcount(free_lanes) < 4) break;
            if (is_free) key = MISSED;
            if (is_free && slot < 4) {
                __global const float* planes = (__global const float*)(scene->full_nodes + next) + slot;
                key = (test_child(planes, axes) & ~LANE_MASK) | warp_lane();
                child = as_uint(planes[6 * 4]);
            }
            nearest = warp_min(key);
            next = warp_broadcast(child, nearest);
        }
        if (nearest > last || !is_pair(next) || leaves == MAX_PACKET_LEAVES) break;
        if (key == nearest) key = MISSED;
        test_pair(scene, state, next, query);
    }
    for (bool is_queued = key <= last; warp_count(is_queued) > 0;) {
        const uint farthest = warp_max(is_queued ? key : 0);
        push(stack, &state->stack_depth, warp_broadcast(child, farthest), farthest & ~LANE_MASK, query);
        is_queued &= key != farthest;
    }
    state->next = pop(stack, &state->stack_depth, state->ray.t_max, query);
}

INLINE TraceResult trace_in_warp(const Scene* scene, Ray ray, Query query) {
    Traversal state;
    Stack stack;
    start_traversal(scene, &state, &stack, ray, query);
    traverse_as_warp(scene, &state, &stack, query);
    while (state.next != TRAVERSAL_DONE) step_traversal(scene, &state, &stack, query);
    return result_of(&state);
}

#endif

#pragma once

// Traces a queue of incoherent rays with persistent warps (Aila and Laine 2009).
//
// Incoherent rays take very different numbers of steps, so a warp that traced one ray in each lane would soon have most
// of its lanes idle. Instead, only as many warps are launched as the device can run at once. Each takes batches of rays
// from the queue with an atomic counter. Whenever enough of its lanes have finished, it stores their results and gives
// them new rays, while the other lanes keep their state.
//
// The file that includes this one defines the struct Stream, and the three functions that read and write it.

#include "traversal/traversal.h"

typedef struct Stream Stream;
INLINE uint view_of_ray(const Stream* stream, uint index);
INLINE Ray load_ray(const Stream* stream, uint index);
INLINE void store_result(const Stream* stream, const Scene* scene, uint index, TraceResult result);

/// A warp refills when this many lanes are idle. A lower number keeps more lanes busy, but interrupts them more often.
#define REFILL_LANES ((WARP_SIZE + 3) / 4)

/// `*taken` counts the rays that the warps have taken, and must be 0 at the start.
INLINE void trace_stream(const Scene* scene, const Stream* stream, uint count, __global uint* taken, Query query) {
#if IS_MESA && IS_CPU
    // llvmpipe ends a work-item's loops after 65,535 turns in all, so each takes a single ray there.
    const uint ray = get_global_id(0);
    if (ray >= count) return;
    const Scene own = HAS_WORLDS ? scene_of_view(*scene, view_of_ray(stream, ray)) : *scene;
    store_result(stream, &own, ray, trace_ray(&own, load_ray(stream, ray), query));
    return;
#endif
    // On a GPU, warps that took more than one ray for each lane would finish at very different times.
    const uint batch_size = IS_CPU ? 64 : WARP_SIZE;
    Scene world = *scene;  // of the lane's ray
    Traversal state;
    Stack stack;
    state.next = TRAVERSAL_DONE;
    uint index = NONE;
    uint first = 0, end = 0;  // the rays of the warp's batch that no lane has started
    uint idle = WARP_SIZE;
    while (true) {
        const bool is_idle = state.next == TRAVERSAL_DONE;
        if (is_idle && index != NONE) {
            store_result(stream, &world, index, result_of(&state));
            index = NONE;
        }
        if (first == end && end < count) {
            first = min(warp_reserve(taken, batch_size), count);
            end = min(first + batch_size, count);
        }
        if (first == count && idle == WARP_SIZE) return;

        const uint mine = first + warp_rank(is_idle);
        if (is_idle && mine < end) {
            index = mine;
            if (HAS_WORLDS) world = scene_of_view(*scene, view_of_ray(stream, index));
            start_traversal(&world, &state, &stack, load_ray(stream, index), query);
        }
        first = min(first + idle, end);

        const uint enough_idle = first == count ? WARP_SIZE : REFILL_LANES;
        do {
            step_traversal(&world, &state, &stack, query);
            idle = warp_count(state.next == TRAVERSAL_DONE);
        } while (idle < enough_idle);
    }
}

#pragma once

// Traces a queue of incoherent rays with persistent warps that refill their idle lanes (Aila and Laine 2009).
// The including file defines the struct Stream and the two functions on it.

#include "geometry/traversal.h"

typedef struct Stream Stream;
INLINE Ray load_ray(const Stream* stream, uint index);
INLINE void store_result(const Stream* stream, const Scene* scene, uint index, const Walk* walk);

/// Refilling sooner keeps more lanes at work, but stops the whole warp more often.
#define REFILL_LANES (WARP_SIZE > 1 ? 8 : 1)

/// `taken` starts at 0. A warp takes RAYS_TAKEN_AT_ONCE rays from it at a time.
INLINE void trace_stream(const Scene* scene, const Stream* stream, uint count, __global uint* taken, Query query) {
    Walk walk;
    Stack stack;
    walk.next = WALK_DONE;
    uint index = NONE;
    uint first = 0, end = 0;  // the warp's rays that no lane has yet
    uint idle = warp_ballot(true);
    while (true) {
        const bool is_idle = walk.next == WALK_DONE;
        if (is_idle && index != NONE) {
            store_result(stream, scene, index, &walk);
            index = NONE;
        }
        if (first == end && end < count) {
            first = min(warp_reserve(taken, RAYS_TAKEN_AT_ONCE), count);
            end = min(first + RAYS_TAKEN_AT_ONCE, count);
        }
        if (first == count && popcount(idle) == WARP_SIZE) return;

        const uint mine = first + popcount(idle & lanes_before());
        if (is_idle && mine < end) {
            index = mine;
            start_walk(&walk, stack, load_ray(stream, index));
        }
        first = min(first + popcount(idle), end);

        const uint enough_idle = first == count ? WARP_SIZE : REFILL_LANES;
        do {
            step_walk(scene, &walk, stack, query);
            idle = warp_ballot(walk.next == WALK_DONE);
        } while (popcount(idle) < enough_idle);
    }
}

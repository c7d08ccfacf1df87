#pragma once

// Traces a queue of incoherent rays with persistent warps that refill their idle lanes (Aila and Laine 2009).
// The including file defines the struct Stream and the two functions on it.

#include "geometry/traversal.h"

typedef struct Stream Stream;
INLINE Ray load_ray(const Stream* stream, uint index);
INLINE void store_result(const Stream* stream, const Scene* scene, uint index, Found found);

/// Refilling sooner keeps more lanes at work, but stops the whole warp more often.
#define REFILL_LANES ((WARP_SIZE + 3) / 4)

/// `taken` starts at 0.
INLINE void trace_stream(const Scene* scene, const Stream* stream, uint count, __global uint* taken, Query query) {
    // A GPU's work-items that took more than one ray each would finish far apart.
    const uint rays_at_once = IS_CPU ? 64 : WARP_SIZE;
    Walk walk;
    Stack stack;
    walk.next = WALK_DONE;
    uint index = NONE;
    uint first = 0, end = 0;  // the warp's rays that no lane has yet
    uint idle = WARP_SIZE;
    while (true) {
        const bool is_idle = walk.next == WALK_DONE;
        if (is_idle && index != NONE) {
            store_result(stream, scene, index, found_by(&walk));
            index = NONE;
        }
        if (first == end && end < count) {
            first = min(warp_reserve(taken, rays_at_once), count);
            end = min(first + rays_at_once, count);
        }
        if (first == count && idle == WARP_SIZE) return;

        const uint mine = first + warp_rank(is_idle);
        if (is_idle && mine < end) {
            index = mine;
            start_walk(&walk, &stack, load_ray(stream, index), query);
        }
        first = min(first + idle, end);

        const uint enough_idle = first == count ? WARP_SIZE : REFILL_LANES;
        do {
            step_walk(scene, &walk, &stack, query);
            idle = warp_count(walk.next == WALK_DONE);
        } while (idle < enough_idle);
    }
}

#pragma once

// Work on a long list, with no waiting between work-groups. Each work-group takes one contiguous share of the list, and
// goes through it in tiles of one element for each work-item.
//
// A prefix sum takes two launches. In the first, each work-group adds up its share. In the second, it starts from the
// totals of the work-groups before it, and scans its tiles in turn.
//
// On a CPU, a work-group is a single work-item, which goes through its share in a plain loop.

#include "math/vector.h"

#define LIST_KERNEL __kernel __attribute__((reqd_work_group_size(LIST_GROUP_ITEMS, 1, 1)))
#define LANE (LIST_GROUP_ITEMS == 1 ? 0u : (uint)get_local_id(0))

INLINE void synchronise(void) {
    if (LIST_GROUP_ITEMS > 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE uint share_start(uint count, uint group) {
    const uint tiles = (count + LIST_GROUP_ITEMS - 1) / LIST_GROUP_ITEMS, groups = get_num_groups(0);
    return min((tiles + groups - 1) / groups * group * LIST_GROUP_ITEMS, count);
}

/// Runs for each of this work-item's elements.
#define FOR_EACH_ELEMENT(i, count)                                                                            \
    for (uint i = share_start(count, get_group_id(0)) + LANE, end_ = share_start(count, get_group_id(0) + 1); \
         i < end_; i += LIST_GROUP_ITEMS)

/// Runs equally often in all the work-items of a group, so it may hold barriers. In the list's last tile, the element
/// `tile + LANE` may be past the end.
#define FOR_EACH_TILE(tile, count)                                                                                     \
    for (uint tile = share_start(count, get_group_id(0)), end_ = share_start(count, get_group_id(0) + 1); tile < end_; \
         tile += LIST_GROUP_ITEMS)

/// Returns `*sum` plus the values of the lanes before this one, and adds the values of all the lanes to `*sum`.
INLINE uint scan(uint value, uint* sum, __local uint* scratch) {
    uint inclusive = value, total = value;
#if LIST_GROUP_ITEMS > 1
    scratch[LANE] = inclusive;
    synchronise();
#pragma unroll
    for (uint distance = 1; distance < LIST_GROUP_ITEMS; distance *= 2) {
        inclusive += LANE >= distance ? scratch[LANE - distance] : 0;
        synchronise();
        scratch[LANE] = inclusive;
        synchronise();
    }
    total = scratch[LIST_GROUP_ITEMS - 1];
    synchronise();
#endif
    const uint before = *sum + inclusive - value;
    *sum += total;
    return before;
}

INLINE uint sum_over_lanes(uint value, __local uint* scratch) {
    uint sum = 0;
    scan(value, &sum, scratch);
    return sum;
}

INLINE void store_total(uint value, __global uint* totals, __local uint* scratch) {
    const uint sum = sum_over_lanes(value, scratch);
    if (LANE == 0) totals[get_group_id(0)] = sum;
}

INLINE uint sum_of_earlier_totals(__global const uint* totals, __local uint* scratch) {
    uint sum = 0;
    for (uint group = LANE; group < get_group_id(0); group += LIST_GROUP_ITEMS) sum += totals[group];
    return sum_over_lanes(sum, scratch);
}

INLINE bool is_last_item(void) {
    return get_global_id(0) + 1 == get_global_size(0);
}

/// Returns the index of the last of the ascending `values` that is not above `value`. The first must not be.
INLINE uint last_not_above(__global const uint* values, uint count, uint value) {
    uint first = 0;
    for (; count > 1; count -= count / 2) first += values[first + count / 2] <= value ? count / 2 : 0;
    return first;
}

// One pass of a stable radix sort, which orders keys and their values by the digit that starts at the bit `shift`.

#include "builder/work_groups.h"
#include "shared/builder.h"

#define MASK_WORDS ((LIST_GROUP_ITEMS + 31) / 32)
#define DIGITS_PER_LANE (DIGIT_COUNT / LIST_GROUP_ITEMS)

INLINE uint digit_of(ulong key, uint shift) {
    return (uint)(key >> shift) & (DIGIT_COUNT - 1);
}

/// Gives each work-group a histogram of its share.
LIST_KERNEL void count_digits(const uint count, const uint shift, __global const ulong* keys,
                              __global uint* histograms) {
    __local uint histogram[DIGIT_COUNT];
    for (uint digit = LANE; digit < DIGIT_COUNT; digit += LIST_GROUP_ITEMS) histogram[digit] = 0;
    synchronise();
    FOR_EACH_ELEMENT(i, count) {
        __local uint* counter = histogram + digit_of(keys[i], shift);
        if (LIST_GROUP_ITEMS == 1) {
            ++*counter;
        } else {
            atomic_inc(counter);
        }
    }
    synchronise();
    for (uint digit = LANE; digit < DIGIT_COUNT; digit += LIST_GROUP_ITEMS) {
        histograms[get_group_id(0) * DIGIT_COUNT + digit] = histogram[digit];
    }
}

/// Finds where this work-group's first key of each digit goes.
INLINE void find_starts(__global const uint* histograms, __local uint* starts, __local uint* scratch) {
    uint sum = 0;
    for (uint i = 0; i < DIGITS_PER_LANE; ++i) {
        const uint digit = i * LIST_GROUP_ITEMS + LANE;
        uint total = 0, earlier = 0;
        for (uint group = 0; group < get_num_groups(0); ++group) {
            const uint keys = histograms[group * DIGIT_COUNT + digit];
            total += keys;
            earlier += group < get_group_id(0) ? keys : 0;
        }
        starts[digit] = scan(total, &sum, scratch) + earlier;
    }
}

/// Returns the index of this lane's key, and moves the digit's start past the tile's keys. Each lane sets its bit in
/// the mask of its digit, and then counts the bits before its own.
INLINE uint claim_index(bool has_key, uint digit, __local uint* starts, __local uint* masks) {
    if (LIST_GROUP_ITEMS == 1) return starts[digit]++;
    __local uint* own_word = masks + LANE / 32 * DIGIT_COUNT + digit;
    if (has_key) atomic_or(own_word, 1u << LANE % 32);
    synchronise();
    uint rank = popcount(*own_word & ((1u << LANE % 32) - 1)), total = 0;
#pragma unroll
    for (uint word = 0; word < MASK_WORDS; ++word) {
        const uint keys = popcount(masks[word * DIGIT_COUNT + digit]);
        total += keys;
        rank += word < LANE / 32 ? keys : 0;
    }
    const uint index = starts[digit] + rank;
    synchronise();
    if (has_key && rank + 1 == total) {
        starts[digit] = index + 1;
        for (uint word = 0; word < MASK_WORDS; ++word) masks[word * DIGIT_COUNT + digit] = 0;
    }
    synchronise();
    return index;
}

LIST_KERNEL void scatter_by_digit(const uint count, const uint shift, __global const ulong* keys,
                                  __global const uint* values, __global const uint* histograms,
                                  __global ulong* sorted_keys, __global uint* sorted_values) {
    __local uint starts[DIGIT_COUNT], masks[MASK_WORDS * DIGIT_COUNT], scratch[LIST_GROUP_ITEMS];
    for (uint i = LANE; i < MASK_WORDS * DIGIT_COUNT; i += LIST_GROUP_ITEMS) masks[i] = 0;
    find_starts(histograms, starts, scratch);
    synchronise();
    FOR_EACH_TILE(tile, count) {
        const uint i = min(tile + LANE, count - 1);
        const ulong key = keys[i];
        const uint value = values[i], index = claim_index(i == tile + LANE, digit_of(key, shift), starts, masks);
        if (i == tile + LANE) {
            sorted_keys[index] = key;
            sorted_values[index] = value;
        }
    }
}

#pragma once

// All that is particular to a vendor, each with a portable form. Without PTX a warp is one work-item.

#include "math/vector.h"

#if HAS_PTX

#define WARP_SIZE 32

/// A bit for each lane. All lanes of the warp must call it, as they must warp_first and warp_sum.
INLINE uint warp_ballot(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((uint)vote));
    return votes;
}

/// Lane 0's value.
INLINE uint warp_first(uint value) {
    uint first;
    asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;" : "=r"(first) : "r"(value));
    return first;
}

INLINE uint warp_sum(uint value) {
    for (uint distance = 16; distance > 0; distance /= 2) {
        uint other;
        asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(value), "r"(distance));
        value += other;
    }
    return value;
}

/// The bits of the lanes before this one.
INLINE uint lanes_before(void) {
    uint mask;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
    return mask;
}

INLINE uint reverse_bits(uint x) {
    uint reversed;
    asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(x));
    return reversed;
}

/// What biased_bytes adds.
#define BYTE_BIAS 32768.0f

/// The four bytes as floats. Each is put into the mantissa of the bias, as a conversion runs at a quarter of the rate.
INLINE float4 biased_bytes(uint bytes) {
    uint x, y, z, w;
    asm("prmt.b32 %0, %1, 0x47000000, 0x7604;" : "=r"(x) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7614;" : "=r"(y) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7624;" : "=r"(z) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7634;" : "=r"(w) : "r"(bytes));
    return as_float4((uint4)(x, y, z, w));
}

#else

#define WARP_SIZE 1

INLINE uint warp_ballot(bool vote) {
    return vote;
}

INLINE uint warp_first(uint value) {
    return value;
}

INLINE uint warp_sum(uint value) {
    return value;
}

INLINE uint lanes_before(void) {
    return 0;
}

INLINE uint reverse_bits(uint x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0F0F0F0Fu) << 4 | (x >> 4 & 0x0F0F0F0Fu);
    return x << 24 | (x & 0xFF00u) << 8 | (x >> 8 & 0xFF00u) | x >> 24;
}

#define BYTE_BIAS 0.0f

INLINE float4 biased_bytes(uint bytes) {
    return convert_float4(as_int4((uint4)(bytes) >> (uint4)(0, 8, 16, 24) & 0xFFu));
}

#endif

/// Adds `count`, which is the same in all lanes, to the counter once. Returns what it held.
INLINE uint warp_reserve(__global uint* counter, uint count) {
    uint first = 0;
    if (lanes_before() == 0) first = atomic_add(counter, count);
    return warp_first(first);
}

/// A place in a queue for each lane that wants one. All lanes of the warp must call it.
INLINE uint warp_append(__global uint* length, bool wanted) {
    const uint lanes = warp_ballot(wanted);
    return lanes ? warp_reserve(length, popcount(lanes)) + popcount(lanes & lanes_before()) : 0;
}

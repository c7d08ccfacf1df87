#pragma once

// Everything that is particular to one vendor's devices. Each function also has a portable form.
//
// A warp is a set of work-items, its lanes, that can vote. It is one of NVIDIA's warps, an OpenCL sub-group, or else a
// single work-item. All the lanes of a warp must call a warp_ function together.

#include "math/vector.h"

#if WARPS_VOTE && HAS_PTX

#define WARP_SIZE 32u

INLINE uint warp_ballot(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((uint)vote));
    return votes;
}

INLINE uint lanes_before(void) {
    uint mask;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
    return mask;
}

INLINE bool is_first_lane(void) {
    return lanes_before() == 0;
}

/// Returns how many lanes vote yes.
INLINE uint warp_count(bool vote) {
    return popcount(warp_ballot(vote));
}

/// Returns how many of the lanes before this one vote yes.
INLINE uint warp_rank(bool vote) {
    return popcount(warp_ballot(vote) & lanes_before());
}

/// Returns the first lane's value in every lane.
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

#elif WARPS_VOTE

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define WARP_SIZE get_sub_group_size()
#define is_first_lane() (get_sub_group_local_id() == 0)
#define warp_count(vote) sub_group_reduce_add((uint)(bool)(vote))
#define warp_rank(vote) sub_group_scan_exclusive_add((uint)(bool)(vote))
#define warp_first(value) sub_group_broadcast((uint)(value), 0)
#define warp_sum(value) sub_group_reduce_add((uint)(value))

#else

#define WARP_SIZE 1u
#define is_first_lane() true
#define warp_count(vote) ((uint)(bool)(vote))
#define warp_rank(vote) 0u
#define warp_first(value) (value)
#define warp_sum(value) (value)

#endif

/// Adds `count`, which must be the same in all lanes, to the counter once. Returns the counter's old value.
INLINE uint warp_reserve(__global uint* counter, uint count) {
    uint first = 0;
    if (is_first_lane()) first = atomic_add(counter, count);
    return warp_first(first);
}

/// Lengthens a queue by one entry for each lane that wants one, and returns the index of this lane's entry.
INLINE uint warp_append(__global uint* length, bool wanted) {
    const uint count = warp_count(wanted), rank = warp_rank(wanted);
    return count ? warp_reserve(length, count) + rank : 0;
}

/// NVIDIA's native_recip is as accurate as a division, but Intel's has only 12 bits on a CPU.
INLINE float reciprocal(float x) {
    return HAS_PTX ? native_recip(x) : 1 / x;
}

#if HAS_PTX

INLINE uint pack_halves(float low, float high) {
    uint packed;
    asm("{ .reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }"
        : "=r"(packed)
        : "f"(low), "f"(high));
    return packed;
}

INLINE uint4 pack_eight_halves(float8 v) {
    return (uint4)(pack_halves(v.s0, v.s1), pack_halves(v.s2, v.s3), pack_halves(v.s4, v.s5), pack_halves(v.s6, v.s7));
}

INLINE float2 unpack_halves(uint packed) {
    float low, high;
    asm("{ .reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
        : "=f"(low), "=f"(high)
        : "r"(packed));
    return (float2)(low, high);
}

/// These move 8 half floats with one instruction, where the built-in functions take one for each.
INLINE float8 load_halves(uint index, __global const uint4* buffer) {
    const uint4 bits = buffer[index];
    return (float8)(unpack_halves(bits.x), unpack_halves(bits.y), unpack_halves(bits.z), unpack_halves(bits.w));
}

INLINE void store_halves(float8 value, uint index, __global uint4* buffer) {
    buffer[index] = pack_eight_halves(value);
}

#else

#define load_halves(index, buffer) vloada_half8(index, (__global const half*)(buffer))
#define store_halves(value, index, buffer) vstorea_half8(value, index, (__global half*)(buffer))

#endif

#if HAS_TENSOR_CORES

/// Returns `sum` plus the product of a 16 x 16 and a 16 x 8 matrix of half floats. The 32 lanes of a warp each hold a
/// fragment of each matrix, as the PTX manual lays them out for mma.m16n8k16.
INLINE float4 warp_multiply_add(uint4 a, uint2 b, float4 sum) {
    float x = sum.x, y = sum.y, z = sum.z, w = sum.w;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (float4)(x, y, z, w);
}

#endif

#if HAS_PTX

INLINE uint reverse_bits(uint x) {
    uint reversed;
    asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(x));
    return reversed;
}

/// The constant that biased_bytes adds to each byte.
#define BYTE_BIAS 32768.0f

/// Returns the four bytes as floats, each plus BYTE_BIAS. A byte is copied into the mantissa of the bias, because an
/// instruction that converts integers to floats runs at a quarter of the rate.
INLINE float4 biased_bytes(uint bytes) {
    uint x, y, z, w;
    asm("prmt.b32 %0, %1, 0x47000000, 0x7604;" : "=r"(x) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7614;" : "=r"(y) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7624;" : "=r"(z) : "r"(bytes));
    asm("prmt.b32 %0, %1, 0x47000000, 0x7634;" : "=r"(w) : "r"(bytes));
    return as_float4((uint4)(x, y, z, w));
}

#else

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

#pragma once

// Everything that is particular to one vendor's devices. Each function also has a portable form, except those for
// warp packets and tensor cores, whose callers have a fallback of their own.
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

/// Returns the value of the lane that the low five bits of `lane` name.
INLINE uint warp_broadcast(uint value, uint lane) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(theirs) : "r"(value), "r"(lane));
    return theirs;
}

/// Returns the first lane's value in every lane.
INLINE uint warp_first(uint value) {
    return warp_broadcast(value, 0);
}

INLINE uint warp_sum(uint value) {
    for (uint distance = 16; distance > 0; distance /= 2) {
        uint other;
        asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(value), "r"(distance));
        value += other;
    }
    return value;
}

/// The GPUs whose tensor cores we use also have an instruction that reduces over a warp, which warp_packet.h needs.
#define WARPS_TRACE_PACKETS HAS_TENSOR_CORES

#if WARPS_TRACE_PACKETS

INLINE uint warp_lane(void) {
    uint lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

INLINE uint warp_min(uint value) {
    uint least;
    asm volatile("redux.sync.min.u32 %0, %1, 0xffffffff;" : "=r"(least) : "r"(value));
    return least;
}

INLINE uint warp_max(uint value) {
    uint most;
    asm volatile("redux.sync.max.u32 %0, %1, 0xffffffff;" : "=r"(most) : "r"(value));
    return most;
}

#endif

#elif WARPS_VOTE

#if defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200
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

#ifndef WARPS_TRACE_PACKETS
#define WARPS_TRACE_PACKETS 0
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

/// Returns `sum` plus the product of a 16 x 16 and a 16 x 8 matrix. All are of half floats, two to a word. The 32 lanes
/// of a warp each hold a fragment of each matrix, as the PTX manual lays them out for mma.m16n8k16.
INLINE uint2 warp_multiply_add(uint4 a, uint2 b, uint2 sum) {
    uint x = sum.x, y = sum.y;
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                 : "+r"(x), "+r"(y)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (uint2)(x, y);
}

/// Defines a function that applies an instruction to two groups of 8 half floats.
#define DEFINE_ON_HALVES(name, instruction)                                                                         \
    INLINE uint name##_word(uint a, uint b) {                                                                       \
        uint result;                                                                                                \
        asm(instruction " %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));                                            \
        return result;                                                                                              \
    }                                                                                                               \
    INLINE uint4 name(uint4 a, uint4 b) {                                                                           \
        return (uint4)(name##_word(a.x, b.x), name##_word(a.y, b.y), name##_word(a.z, b.z), name##_word(a.w, b.w)); \
    }
DEFINE_ON_HALVES(add_halves, "add.f16x2")
DEFINE_ON_HALVES(max_halves, "max.f16x2")

/// Loads the fragments of a 16 x 16 matrix for warp_multiply_add. Lanes 0 to 15 each point to the first half of one
/// row, and the others to the second halves.
INLINE uint4 warp_load_matrix(__local const uint4* half_row) {
    uint x, y, z, w;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                 : "r"((uint)(size_t)half_row)
                 : "memory");
    return (uint4)(x, y, z, w);
}

/// Reads constant data. The compiler would move a plain load down to where its value is needed.
INLINE uint4 load_in_order(__global const uint4* from) {
    uint x, y, z, w;
    asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(from));
    return (uint4)(x, y, z, w);
}

/// Starts to copy one value, or to write zeros instead. It needs no register, so very many can be under way at once.
INLINE void start_copy(__local uint4* to, __global const uint4* from, bool writes_zeros) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"((uint)(size_t)to), "l"(from), "r"(writes_zeros ? 0 : 16)
                 : "memory");
}

INLINE void finish_copies(void) {
    asm volatile("cp.async.wait_all;" : : : "memory");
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

/// As biased_bytes, for either the even or the odd bytes of two words. A dot product picks each byte. It runs on the
/// units that multiply, and so leaves the ones for logic, which are the traversal's bottleneck, to the sorting.
INLINE float4 alternate_bytes(uint2 words, bool odd) {
#if HAS_TENSOR_CORES  // All these GPUs have dp2a too.
    const uint weights = odd ? 256u << 16 : 256u;
    uint x, y, z, w;
    asm("dp2a.lo.u32.u32 %0, %1, %2, 0x47000000;" : "=r"(x) : "r"(weights), "r"(words.x));
    asm("dp2a.hi.u32.u32 %0, %1, %2, 0x47000000;" : "=r"(y) : "r"(weights), "r"(words.x));
    asm("dp2a.lo.u32.u32 %0, %1, %2, 0x47000000;" : "=r"(z) : "r"(weights), "r"(words.y));
    asm("dp2a.hi.u32.u32 %0, %1, %2, 0x47000000;" : "=r"(w) : "r"(weights), "r"(words.y));
    return as_float4((uint4)(x, y, z, w));
#else
    // Some of the older GPUs have no such instruction.
    uint bytes;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(words.x), "r"(words.y), "r"(odd ? 0x7531 : 0x6420));
    return biased_bytes(bytes);
#endif
}

/// The built-in fma keeps denormal numbers, unlike a negation, so the compiler cannot make one instruction of the two.
INLINE float fast_fma(float a, float b, float c) {
    float result;
    asm("fma.rn.ftz.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
    return result;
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

INLINE float4 alternate_bytes(uint2 words, bool odd) {
    return convert_float4(as_int4(words.xxyy >> ((uint4)(0, 16, 0, 16) + 8 * odd) & 0xFFu));
}

#define fast_fma fma

#endif

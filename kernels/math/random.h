#pragma once

#include "math/vendor.h"

/// The finaliser of MurmurHash3.
INLINE uint hash(uint x) {
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    x = (x ^ x >> 13) * 0xC2B2AE35u;
    return x ^ x >> 16;
}

INLINE uint hash2(uint seed, uint value) {
    return hash(seed ^ (value + 1) * 0x9E3779B9u);
}

/// In [0, 1).
INLINE float to_fraction(uint bits) {
    return (float)(bits >> 8) * 0x1p-24f;
}

/// Each bit is flipped by a hash of those below it: Owen's scrambling of a number whose bits are reversed
/// (Laine and Karras 2011; Burley 2020, "Practical hash-based Owen scrambling").
INLINE uint scramble_upwards(uint x, uint seed) {
    x += seed;
    x ^= x * 0x6C50B47Cu;
    x ^= x * 0xB82F1E52u;
    x ^= x * 0xC7AFE638u;
    x ^= x * 0x8D22F6E6u;
    return x;
}

/// Sobol's second dimension with its bits reversed. Its matrix is Pascal's triangle modulo 2, which factors into five.
INLINE uint pascal_transform(uint x) {
    x ^= x >> 1 & 0x55555555u;
    x ^= x >> 2 & 0x33333333u;
    x ^= x >> 4 & 0x0F0F0F0Fu;
    x ^= x >> 8 & 0x00FF00FFu;
    return x ^ x >> 16;
}

/// One sample of one pixel. Its numbers depend on nothing else but the dimension that is asked for.
typedef struct {
    uint pixel_seed;
    uint reversed_index;
} Sampler;

INLINE Sampler make_sampler(uint seed, uint2 pixel, uint index) {
    const Sampler sampler = {hash2(hash(seed), pixel.y << 16 | pixel.x), reverse_bits(index)};
    return sampler;
}

/// Sobol's first two dimensions, shuffled and scrambled anew for each `dimension` (Burley 2020).
INLINE float2 sample_2d(Sampler sampler, uint dimension) {
    const uint seed = hash2(sampler.pixel_seed, dimension);
    const uint index = reverse_bits(scramble_upwards(sampler.reversed_index, seed));
    return (float2)(to_fraction(reverse_bits(scramble_upwards(index, hash2(seed, 0)))),
                    to_fraction(reverse_bits(scramble_upwards(pascal_transform(index), hash2(seed, 1)))));
}

/// White noise, for choices that gain little from stratification.
INLINE uint sample_bits(Sampler sampler, uint dimension) {
    return hash(hash2(sampler.pixel_seed, dimension) + hash(sampler.reversed_index));
}

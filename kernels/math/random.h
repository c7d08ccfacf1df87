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

/// Maps random bits to [0, 1).
INLINE float to_unit_float(uint bits) {
    return (float)(bits >> 8) * 0x1p-24f;
}

/// A stream of independent random bits, for a loop that needs an unknown number of them.
INLINE uint next_bits(uint* state) {
    return hash(*state += 0x9E3779B9u);
}

INLINE float next_float(uint* state) {
    return to_unit_float(next_bits(state));
}

/// Flips each bit according to a hash of the bits below it. For a number whose bits are reversed, that is Owen
/// scrambling (Laine and Karras 2011; Burley 2020, "Practical hash-based Owen scrambling").
INLINE uint laine_karras_permutation(uint x, uint seed) {
    x += seed;
    x ^= x * 0x6C50B47Cu;
    x ^= x * 0xB82F1E52u;
    x ^= x * 0xC7AFE638u;
    x ^= x * 0x8D22F6E6u;
    return x;
}

/// The second dimension of the Sobol sequence, with its bits reversed. Its generator matrix is Pascal's triangle modulo
/// 2, which is the product of these five steps.
INLINE uint pascal_transform(uint x) {
    x ^= x >> 1 & 0x55555555u;
    x ^= x >> 2 & 0x33333333u;
    x ^= x >> 4 & 0x0F0F0F0Fu;
    x ^= x >> 8 & 0x00FF00FFu;
    return x ^ x >> 16;
}

/// Moves each of the 8 low bits to twice its position.
INLINE uint spread_byte(uint x) {
    x = (x & 0x0Fu) | (x & 0xF0u) << 4;
    x = (x | x << 2) & 0x3333u;
    return (x | x << 1) & 0x5555u;
}

/// The random numbers of one sample of one pixel. It has no state: a number depends only on the dimension asked for.
typedef struct {
    uint seed;                  ///< of the pixel, or of its tile
    uint reversed_morton_code;  ///< 0 if the pixel has its own seed
    uint reversed_index;
} Sampler;

INLINE Sampler make_sampler(uint seed, uint2 pixel, uint index) {
    const Sampler sampler = {hash2(hash(seed), pixel.y << 16 | pixel.x), 0, reverse_bits(index)};
    return sampler;
}

/// The samples of this pixel are stratified together with those of its neighbours, in a tile of 256 x 256 pixels. Their
/// errors then tend to cancel when a denoiser averages them (after Ahmed and Wonka 2020, "Screen-space blue-noise
/// diffusion of Monte Carlo sampling error via hierarchical ordering of pixels").
INLINE Sampler make_tiled_sampler(uint seed, uint2 pixel, uint index) {
    Sampler sampler = make_sampler(seed, pixel >> 8, index);
    const uint morton_code = spread_byte(pixel.x) | spread_byte(pixel.y) << 1;
    sampler.reversed_morton_code = reverse_bits(morton_code) | 1;
    return sampler;
}

/// The first two dimensions of the Sobol sequence, with their bits reversed, in an order that `seed` shuffles.
INLINE uint2 shuffled_sobol(uint reversed_index, uint seed) {
    const uint index = reverse_bits(laine_karras_permutation(reversed_index, seed));
    return (uint2)(index, pascal_transform(index));
}

/// Such a point, shuffled and scrambled differently for each `dimension` (Burley 2020). In a tile, each pixel first
/// shifts its points by a Sobol point of its own.
INLINE float2 sample_2d(Sampler sampler, uint dimension) {
    const uint seed = hash2(sampler.seed, dimension);
    uint2 point = shuffled_sobol(sampler.reversed_index, seed);
    if (sampler.reversed_morton_code != 0) {
        // The low bits of a seed matter most, so its two halves can serve as two seeds.
        const uint2 shift = shuffled_sobol(sampler.reversed_morton_code, rotate(seed, 16u));
        const uint shift_seed = hash2(seed, 2);
        point.x ^= laine_karras_permutation(shift.x, shift_seed);
        point.y ^= laine_karras_permutation(shift.y, rotate(shift_seed, 16u));
    }
    return (float2)(to_unit_float(reverse_bits(laine_karras_permutation(point.x, hash2(seed, 0)))),
                    to_unit_float(reverse_bits(laine_karras_permutation(point.y, hash2(seed, 1)))));
}

/// Independent random bits, for choices that gain little from stratification.
INLINE uint sample_bits(Sampler sampler, uint dimension) {
    return hash(hash2(sampler.seed ^ hash(sampler.reversed_morton_code), dimension) + hash(sampler.reversed_index));
}

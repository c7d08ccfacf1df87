// The layers of the denoising network. Each kernel computes 64 output channels, and a launch of depth 2 computes 128.
// The host lays out the weights for the form that the device runs (src/render/network_weights.cpp).

#include "math/vendor.h"
#include "shared/network.h"

/// The groups of 8 channels in a pixel.
#define GROUPS (NETWORK_CHANNELS / 8)

/// One group of the layer's input. Pooling and upsampling happen here, which saves their trips through memory.
INLINE float8 load_input(const Convolution* layer, __global const uint4* activations, int x, int y, int groups,
                         int group) {
    if ((uint)x >= layer->width || (uint)y >= layer->height) return 0;
    if (layer->source == INPUT_POOLED) {
        const uint row = 2 * layer->width * groups, top = layer->input + 2 * (y * row + x * groups) + group;
        const float8 a = load_halves(top, activations), b = load_halves(top + groups, activations);
        const float8 c = load_halves(top + row, activations), d = load_halves(top + row + groups, activations);
        return LARGER(LARGER(a, b), LARGER(c, d));
    }
    const float8 own = load_halves(layer->input + (y * layer->width + x) * groups + group, activations);
    if (layer->source == INPUT_PLAIN) return own;
    return own + load_halves(layer->coarser + (y / 2 * (layer->width / 2) + x / 2) * groups + group, activations);
}

/// Adds the biases to 16 channels of a pixel, and stores them. `part` says which 16 of the kernel's 64 they are.
INLINE void store_output(const Convolution* layer, __global const float16* biases, __global uint4* activations, int x,
                         int y, int part, int parts, float16 sum) {
    if (x >= layer->width || y >= layer->height) return;
    sum += biases[layer->first_bias / 16 + part];
    if (layer->is_rectified) sum = LARGER(sum, (float16)(0));
    const uint first = layer->output + 2 * ((y * layer->width + x) * parts + part);
    store_halves(sum.lo, first, activations);
    store_halves(sum.hi, first + 1, activations);
}

#if HAS_TENSOR_CORES

// A convolution is a product of matrices: pixels by inputs, times inputs by outputs. Each warp takes two rows of the
// tile, which are 4 fragments of 16 pixels, and all 8 fragments of 8 outputs.
//
// A lane is (row, quarter) = (lane / 4, lane % 4), and holds parts of the pixels `row` and `row` + 8 of each fragment.
// Inputs and outputs may be in any order that the weights share. So a lane takes its quarter of 32 inputs as one group
// of 8, which serves two multiplications, and it ends up with 16 consecutive outputs.

#define TILE_STRIDE (CONVOLUTION_WIDTH + 2)
#define TILE_GROUPS (TILE_STRIDE * (CONVOLUTION_HEIGHT + 2) * GROUPS)

/// In every other pixel, the two halves of the channels change places. The 8 lanes that read local memory together then
/// use different banks.
INLINE int tile_index(int x, int y, int group) {
    return (y * TILE_STRIDE + x) * GROUPS + (group ^ (x & 1) * (GROUPS / 2));
}

INLINE uint4 load_packed(const Convolution* layer, __global const uint4* activations, int x, int y, int groups,
                         int group) {
    if ((uint)x >= layer->width || (uint)y >= layer->height) return 0;
    return activations[layer->input + (y * layer->width + x) * groups + group];
}

INLINE int2 tile_corner(void) {
    return (int2)(get_group_id(0) * CONVOLUTION_WIDTH, get_group_id(1) * CONVOLUTION_HEIGHT);
}

/// Where in the tile the lane's pixel `i` of 8 is.
INLINE int2 lane_pixel(int i) {
    const int item = get_local_id(0);
    return (int2)(i % 4 * 8 + item % 32 / 4, item / 32 * 2 + i / 4);
}

INLINE void fill_tile(const Convolution* layer, __global const uint4* activations, __local uint4* tile) {
    const int2 corner = tile_corner() - 1;
    const int group = get_local_id(0) % GROUPS;
    const bool is_plain = layer->source == INPUT_PLAIN;
    // Each loop has many loads under way at once.
#define FOR_EACH_TILE_PIXEL                                                                    \
    for (int pixel = get_local_id(0) / GROUPS, x = pixel, y = 0; pixel < TILE_GROUPS / GROUPS; \
         pixel += CONVOLUTION_GROUP / GROUPS, x = pixel % TILE_STRIDE, y = pixel / TILE_STRIDE)
    if (is_plain) {
#pragma unroll 11
        FOR_EACH_TILE_PIXEL {
            tile[tile_index(x, y, group)] = load_packed(layer, activations, corner.x + x, corner.y + y, GROUPS, group);
        }
    } else {
#pragma unroll 4
        FOR_EACH_TILE_PIXEL {
            tile[tile_index(x, y, group)] =
                pack_eight_halves(load_input(layer, activations, corner.x + x, corner.y + y, GROUPS, group));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/// Without a tile, the convolution is 1 x 1.
INLINE void convolve(const Convolution* layer, int groups, bool has_tile, __local const uint4* tile,
                     __global const uint4* weights, __global const float16* biases, __global uint4* activations) {
    const int lane = get_local_id(0) % 32, quarter = lane % 4, taps = has_tile ? 9 : 1;
    weights += layer->first_weight + get_group_id(2) * taps * groups * NETWORK_CHANNELS + lane;
    float4 sums[4][8];
#pragma unroll
    for (int i = 0; i < 32; ++i) sums[i / 8][i % 8] = 0;

#pragma unroll 1
    for (int tap = 0; tap < taps; ++tap) {
#pragma unroll
        for (int group = quarter, step = 0; step < groups / 4; group += 4, ++step) {
            uint4 inputs[8];
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const int2 at = lane_pixel(i) + (has_tile ? (int2)(tap % 3, tap / 3) : tile_corner());
                inputs[i] = has_tile ? tile[tile_index(at.x, at.y, group)]
                                     : load_packed(layer, activations, at.x, at.y, groups, group);
            }
#pragma unroll
            for (int n = 0; n < 8; ++n, weights += 32) {
                const uint4 b = *weights;
#pragma unroll
                for (int m = 0; m < 4; ++m) {
                    const uint4 upper = inputs[2 * m], lower = inputs[2 * m + 1];
                    sums[m][n] = warp_multiply_add((uint4)(upper.x, lower.x, upper.y, lower.y), b.xy, sums[m][n]);
                }
#pragma unroll
                for (int m = 0; m < 4; ++m) {
                    const uint4 upper = inputs[2 * m], lower = inputs[2 * m + 1];
                    sums[m][n] = warp_multiply_add((uint4)(upper.z, lower.z, upper.w, lower.w), b.zw, sums[m][n]);
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < 8; ++i) {
        float2 pairs[8];
#pragma unroll
        for (int n = 0; n < 8; ++n) pairs[n] = i % 2 == 0 ? sums[i / 2][n].xy : sums[i / 2][n].zw;
        const int2 at = tile_corner() + lane_pixel(i);
        store_output(layer, biases, activations, at.x, at.y, get_group_id(2) * 4 + quarter, get_num_groups(2) * 4,
                     (float16)(pairs[0], pairs[1], pairs[2], pairs[3], pairs[4], pairs[5], pairs[6], pairs[7]));
    }
}

#define CONVOLVE_3X3                      \
    __local uint4 tile[TILE_GROUPS];      \
    fill_tile(&layer, activations, tile); \
    convolve(&layer, GROUPS, true, tile, weights, biases, activations)
#define CONVOLVE_1X1(groups) convolve(&layer, groups, false, 0, weights, biases, activations)

#else

/// A work-item computes this many parts of 16 outputs, for each pixel of its run. A CPU has registers for all four.
#define PARTS (IS_CPU ? 4 : 1)

INLINE void convolve(const Convolution* layer, int groups, int side, __global const uint4* weights,
                     __global const float16* biases, __global uint4* activations) {
    const int x = get_global_id(0) * CONVOLUTION_RUN, y = get_global_id(1), first_part = get_global_id(2) * PARTS;
    if (x >= layer->width || y >= layer->height) return;
    // The weights of one input are consecutive for 64 outputs.
    __global const float16* row = (__global const float16*)(weights + layer->first_weight) +
                                  first_part / 4 * side * side * groups * 8 * 4 + first_part % 4;
    float16 sums[CONVOLUTION_RUN][PARTS];
#pragma unroll
    for (int i = 0; i < CONVOLUTION_RUN * PARTS; ++i) sums[i / PARTS][i % PARTS] = 0;

#pragma unroll 1
    for (int step = 0; step < side * side * groups; ++step) {
        const int tap = step / groups, left = x + tap % side - side / 2, top = y + tap / side - side / 2;
        float inputs[CONVOLUTION_RUN][8];
#pragma unroll
        for (int i = 0; i < CONVOLUTION_RUN; ++i) {
            vstore8(load_input(layer, activations, left + i, top, groups, step % groups), 0, inputs[i]);
        }
#pragma unroll
        for (int channel = 0; channel < 8; ++channel, row += 4) {
#pragma unroll
            for (int i = 0; i < CONVOLUTION_RUN * PARTS; ++i) {
                sums[i / PARTS][i % PARTS] += inputs[i / PARTS][channel] * row[i % PARTS];
            }
        }
    }
#pragma unroll
    for (int i = 0; i < CONVOLUTION_RUN * PARTS; ++i) {
        store_output(layer, biases, activations, x + i / PARTS, y, first_part + i % PARTS, get_global_size(2) * PARTS,
                     sums[i / PARTS][i % PARTS]);
    }
}

#define CONVOLVE_3X3 convolve(&layer, GROUPS, 3, weights, biases, activations)
#define CONVOLVE_1X1(groups) convolve(&layer, groups, 1, weights, biases, activations)

#endif

#define LAYER_PARAMETERS                                                                                      \
    const Convolution layer, __global const uint4 *restrict weights, __global const float16 *restrict biases, \
        __global uint4 *activations

__kernel void embed_inputs(LAYER_PARAMETERS) {
    CONVOLVE_1X1(4 * PIXEL_CHANNELS / 8);
}

__kernel void convolve_3x3(LAYER_PARAMETERS) {
    CONVOLVE_3X3;
}

__kernel void predict_outputs(LAYER_PARAMETERS) {
    CONVOLVE_1X1(GROUPS);
}

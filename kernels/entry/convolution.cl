// The layers of the denoising network. The third dimension of a launch counts the views of a batch, and within each
// view the parts into which the output channels are divided. The host lays out the weights for the form that the device
// runs (src/render/network_weights.cpp).

#include "math/vendor.h"
#include "shared/network.h"

// Three work-groups fit on a multiprocessor with this many registers.
#define MAX_REGISTERS 168

/// The groups of 8 channels in a pixel.
#define GROUPS (NETWORK_CHANNELS / 8)

/// The index in `activations` of one group of a pixel, in an image of this width.
INLINE uint activation_index(uint image, uint width, int2 pixel, int groups, int group) {
    return image + (pixel.y * width + pixel.x) * groups + group;
}

INLINE bool is_inside(const Convolution* layer, int2 pixel) {
    return (uint)pixel.x < layer->width && (uint)pixel.y < layer->height;
}

// Each form has its own type for a group of 8 channels.
#if HAS_TENSOR_CORES
typedef uint4 Group;
#define load_group(index, activations) (activations)[index]
#define add_groups add_halves
#define max_groups max_halves
#else
typedef float8 Group;
#define load_group load_halves
#define add_groups(a, b) ((a) + (b))
#define max_groups LARGER
#endif

/// One group of the layer's input. Pooling and upsampling happen here, which saves their trips through memory.
INLINE Group load_input(const Convolution* layer, uint source, __global const uint4* activations, int2 pixel,
                        int groups, int group) {
    // Without a branch around the loads, many of them can be under way at once.
    const bool is_zero = !is_inside(layer, pixel);
    if (is_zero) pixel = 0;
    Group input;
    if (source == INPUT_POOLED) {
        const uint top = activation_index(layer->input, 2 * layer->width, 2 * pixel, groups, group);
        const uint bottom = top + 2 * layer->width * groups;
        const Group a = load_group(top, activations), b = load_group(top + groups, activations);
        const Group c = load_group(bottom, activations), d = load_group(bottom + groups, activations);
        input = max_groups(max_groups(a, b), max_groups(c, d));
    } else {
        input = load_group(activation_index(layer->input, layer->width, pixel, groups, group), activations);
    }
    if (source == INPUT_PLUS_COARSER) {
        const uint coarser = activation_index(layer->coarser, layer->width / 2, pixel >> 1, groups, group);
        input = add_groups(input, load_group(coarser, activations));
    }
    return is_zero ? (Group)(0) : input;
}

#if HAS_TENSOR_CORES

// A convolution is a product of matrices: pixels by inputs, times inputs by outputs. Each warp takes a part of the tile
// that has WARP_ROWS fragments of 16 pixels, one below the other, and all 8 fragments of 8 outputs. The sums are half
// floats, which leaves registers for more warps.
//
// A lane is (column, quarter) = (lane / 4, lane % 4), and holds parts of the pixels `column` and `column` + 8 of each
// fragment. Inputs and outputs may be in any order that the weights share. So of 32 channels, a lane takes its quarter
// of the outputs as one group of 8. It takes its inputs likewise, unless they come from the tile in local memory.

#define WARP_ROWS 4
#define TILE_STRIDE (CONVOLUTION_WIDTH + 2)
#define INPUT_TILE_PIXELS (TILE_STRIDE * (CONVOLUTION_HEIGHT + 2))

/// The weights for 32 inputs and 64 outputs are this many values of the type uint4.
#define STEP_WEIGHTS (8 * 32)

/// Each of 8 pixels in a row has its groups in another order. The 8 lanes that read local memory together then use
/// different banks.
INLINE int tile_index(int2 pixel, int group) {
    return (pixel.y * TILE_STRIDE + pixel.x) * GROUPS + (group ^ pixel.x % GROUPS);
}

INLINE int2 tile_corner(void) {
    return (int2)(get_group_id(0) * CONVOLUTION_WIDTH, get_group_id(1) * CONVOLUTION_HEIGHT);
}

INLINE int2 warp_corner(void) {
    const int warp = get_local_id(0) / 32;
    return (int2)(warp % 2 * 16, warp / 2 * WARP_ROWS);
}

/// Where in the image the lane's pixel `i` is. It has two in each row.
INLINE int2 lane_pixel(int i) {
    return tile_corner() + warp_corner() + (int2)(i % 2 * 8 + get_local_id(0) % 32 / 4, i / 2);
}

/// The lane's group among the 32 channels of `step`.
INLINE int lane_group(int step) {
    return 4 * step + get_local_id(0) % 4;
}

/// `source` is a constant at each call, so that the loop has many loads under way at once.
INLINE void fill_tile(const Convolution* layer, uint source, __global const uint4* activations, __local uint4* tile) {
    const int group = get_local_id(0) % GROUPS;
#pragma unroll
    for (int first = 0; first < INPUT_TILE_PIXELS; first += CONVOLUTION_GROUP / GROUPS) {
        const int index = min(first + (int)get_local_id(0) / GROUPS, INPUT_TILE_PIXELS - 1);
        const int2 at = (int2)(index % TILE_STRIDE, index / TILE_STRIDE), pixel = tile_corner() - 1 + at;
        if (source == INPUT_PLAIN) {
            const bool is_border = !is_inside(layer, pixel);
            const uint from = is_border ? 0 : activation_index(layer->input, layer->width, pixel, GROUPS, group);
            start_copy(tile + tile_index(at, group), activations + from, is_border);
        } else {
            tile[tile_index(at, group)] = load_input(layer, source, activations, pixel, GROUPS, group);
        }
    }
}

/// For each row and fragment of outputs, x is for the lane's left pixel and y for its right one.
typedef struct {
    uint2 at[WARP_ROWS][8];
} Sums;

/// A work-group computes 64 channels. This says which 64 of the layer's.
INLINE int own_part(const Convolution* layer) {
    return get_group_id(2) & (layer->output_groups / GROUPS - 1);
}

INLINE void start_sums(const Convolution* layer, __global const float16* biases, Sums* sums) {
    __global const float8* groups = (__global const float8*)biases + layer->first_bias / 8 + own_part(layer) * GROUPS;
#pragma unroll
    for (int step = 0; step < 2; ++step) {
        const uint4 bias = pack_eight_halves(groups[lane_group(step)]);
#pragma unroll
        for (int row = 0; row < WARP_ROWS; ++row) {
            uint2* four = sums->at[row] + 4 * step;
            four[0] = bias.xx, four[1] = bias.yy, four[2] = bias.zz, four[3] = bias.ww;
        }
    }
}

/// A lane's share of the weights for 32 inputs.
typedef struct {
    uint4 at[8];
} Weights;

INLINE void load_weights(__global const uint4* first, Weights* weights) {
#pragma unroll
    for (int n = 0; n < 8; ++n) weights->at[n] = load_in_order(first + 32 * n);
}

/// Adds the products for 32 inputs. For each row, `inputs` has the fragments of the first 16 and of the second.
/// `*weights` is replaced with those at `next`, which have a whole step's time to arrive.
INLINE void multiply(const uint4* inputs, Weights* weights, __global const uint4* next, bool has_next, Sums* sums) {
#pragma unroll
    for (int n = 0; n < 8; ++n) {
        const uint4 b = weights->at[n];
        if (has_next) weights->at[n] = load_in_order(next + 32 * n);
#pragma unroll
        for (int i = 0; i < 2 * WARP_ROWS; ++i) {
            const int row = i % WARP_ROWS, second = i / WARP_ROWS;
            sums->at[row][n] = warp_multiply_add(inputs[2 * row + second], second ? b.zw : b.xy, sums->at[row][n]);
        }
    }
}

INLINE void store_sums(const Convolution* layer, const Sums* sums, __global uint4* activations) {
#pragma unroll
    for (int i = 0; i < 2 * WARP_ROWS; ++i) {
        const int2 pixel = lane_pixel(i);
        if (!is_inside(layer, pixel)) continue;
#pragma unroll
        for (int step = 0; step < 2; ++step) {
            const uint2* four = sums->at[i / 2] + 4 * step;
            const uint8 both = (uint8)(four[0], four[1], four[2], four[3]);
            const uint4 group = i % 2 == 0 ? both.even : both.odd;
            activations[activation_index(layer->output, layer->width, pixel, layer->output_groups,
                                         own_part(layer) * GROUPS + lane_group(step))] =
                layer->is_rectified ? max_halves(group, 0) : group;
        }
    }
}

INLINE void convolve_pixels(const Convolution* layer, int groups, __global const uint4* weights,
                            __global const float16* biases, __global uint4* activations) {
    weights += layer->first_weight + own_part(layer) * groups / 4 * STEP_WEIGHTS + get_local_id(0) % 32;
    Weights own;
    load_weights(weights, &own);
    Sums sums;
    start_sums(layer, biases, &sums);
#pragma unroll
    for (int step = 0; step < groups / 4; ++step) {
        uint4 inputs[2 * WARP_ROWS];
#pragma unroll
        for (int i = 0; i < 2 * WARP_ROWS; i += 2) {
            const uint4 left = load_input(layer, INPUT_PLAIN, activations, lane_pixel(i), groups, lane_group(step));
            const uint4 right =
                load_input(layer, INPUT_PLAIN, activations, lane_pixel(i + 1), groups, lane_group(step));
            inputs[i] = (uint4)(left.x, right.x, left.y, right.y);
            inputs[i + 1] = (uint4)(left.z, right.z, left.w, right.w);
        }
        multiply(inputs, &own, weights + (step + 1) * STEP_WEIGHTS, step + 1 < groups / 4, &sums);
    }
    store_sums(layer, &sums, activations);
}

/// The three taps of a column share most of their inputs, which are therefore loaded once for all of them.
INLINE void convolve_tile(const Convolution* layer, __local uint4* tile, __global const uint4* weights,
                          __global const float16* biases, __global uint4* activations) {
    if (layer->source == INPUT_PLAIN) fill_tile(layer, INPUT_PLAIN, activations, tile);
    if (layer->source == INPUT_POOLED) fill_tile(layer, INPUT_POOLED, activations, tile);
    if (layer->source == INPUT_PLUS_COARSER) fill_tile(layer, INPUT_PLUS_COARSER, activations, tile);
    const int lane = get_local_id(0) % 32;
    weights += layer->first_weight + lane;
    Weights own;
    load_weights(weights, &own);
    Sums sums;
    start_sums(layer, biases, &sums);
    finish_copies();
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int step = 0; step < 2 * 3; ++step) {
        uint4 inputs[2 * (WARP_ROWS + 2)];
#pragma unroll
        for (int i = 0; i < 2 * (WARP_ROWS + 2); ++i) {
            const int2 at = warp_corner() + (int2)(step / 2 + lane % 16, i / 2);
            inputs[i] = warp_load_matrix(tile + tile_index(at, step % 2 * 4 + i % 2 * 2 + lane / 16));
        }
#pragma unroll
        for (int y = 0; y < 3; ++y) {
            const int next = y < 2 ? step + 2 * 3 * (y + 1) : step + 1;
            multiply(inputs + 2 * y, &own, weights + next * STEP_WEIGHTS, true, &sums);
        }
    }
    store_sums(layer, &sums, activations);
}

#define GROUPS_PER_PART GROUPS
#define CONVOLVE_3X3                                \
    __local uint4 tile[INPUT_TILE_PIXELS * GROUPS]; \
    convolve_tile(&own, tile, weights, biases, activations)
#define CONVOLVE_1X1(groups) convolve_pixels(&own, groups, weights, biases, activations)

#else

// Every function is inlined, so it does not matter how a CPU with narrower registers would pass 16 floats.
#if IS_CPU
#pragma clang diagnostic ignored "-Wpsabi"
#endif

/// A work-item computes this many parts of 16 outputs, for each pixel of its run. A CPU has registers for all four.
#define PARTS (IS_CPU ? 4 : 1)

/// Adds the biases to 16 channels of a pixel, and stores them. `part` says which 16 of the kernel's 64 they are.
INLINE void store_output(const Convolution* layer, __global const float16* biases, __global uint4* activations,
                         int2 pixel, int part, float16 sum) {
    if (!is_inside(layer, pixel)) return;
    sum += biases[layer->first_bias / 16 + part];
    if (layer->is_rectified) sum = LARGER(sum, (float16)(0));
    const uint first = activation_index(layer->output, layer->width, pixel, layer->output_groups, 2 * part);
    store_halves(sum.lo, first, activations);
    store_halves(sum.hi, first + 1, activations);
}

INLINE void convolve(const Convolution* layer, int groups, int side, __global const uint4* weights,
                     __global const float16* biases, __global uint4* activations) {
    const int x = get_global_id(0) * CONVOLUTION_RUN, y = get_global_id(1);
    const int first_part = get_global_id(2) * PARTS % (layer->output_groups / 2);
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
            vstore8(load_input(layer, layer->source, activations, (int2)(left + i, top), groups, step % groups), 0,
                    inputs[i]);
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
        store_output(layer, biases, activations, (int2)(x + i / PARTS, y), first_part + i % PARTS,
                     sums[i / PARTS][i % PARTS]);
    }
}

#define GROUPS_PER_PART (2 * PARTS)
#define CONVOLVE_3X3 convolve(&own, GROUPS, 3, weights, biases, activations)
#define CONVOLVE_1X1(groups) convolve(&own, groups, 1, weights, biases, activations)

#endif

/// Moves the layer's offsets to the images of this work-group's view. Its input has this many groups.
INLINE Convolution layer_of_view(Convolution layer, int groups) {
    const uint pixels_before = get_group_id(2) / (layer.output_groups / GROUPS_PER_PART) * layer.width * layer.height;
    layer.input += pixels_before * (layer.source == INPUT_POOLED ? 4 : 1) * groups;
    layer.coarser += pixels_before / 4 * groups;
    layer.output += pixels_before * layer.output_groups;
    return layer;
}

#define LAYER_PARAMETERS                                                                                      \
    const Convolution layer, __global const uint4 *restrict weights, __global const float16 *restrict biases, \
        __global uint4 *activations

__kernel void embed_inputs(LAYER_PARAMETERS) {
    const Convolution own = layer_of_view(layer, 4 * PIXEL_CHANNELS / 8);
    CONVOLVE_1X1(4 * PIXEL_CHANNELS / 8);
}

__kernel void convolve_3x3(LAYER_PARAMETERS) {
    const Convolution own = layer_of_view(layer, GROUPS);
    CONVOLVE_3X3;
}

__kernel void predict_outputs(LAYER_PARAMETERS) {
    const Convolution own = layer_of_view(layer, GROUPS);
    CONVOLVE_1X1(GROUPS);
}

// The stages of the denoising network before and after its convolutions. docs/denoising.md explains them, and
// training/network.py computes the same.
//
// The first level has three groups of 8 outputs for each pixel of the picture. Most are logits, which a softmax turns
// into weights.
//
//     0-12   the pixel's 3 x 3 neighbours and its 2 x 2 coarser ones    16-21  the taps of the anti-aliasing
//     13     how much of the history is kept                            22     the pixel's share of the coarser one
//     14-15  the gain and the offset of its texture
//
// Each level also has four groups for its own pixels: 5 x 5 neighbours, 2 x 2 coarser ones, and again the share.

#include "denoiser/warp.h"
#include "shared/frame.h"

/// The network was trained on up to this many samples, and with histories of up to this many.
#define MAX_SAMPLES 128.0f
#define MAX_AGE 64.0f

/// Past this many samples, the network's share of the picture falls as the noise does.
#define FULLY_DENOISED_SAMPLES 1024.0f

// The network cannot tell whether the scene has changed, and its training judged each frame by itself. So its logits
// for the history and for the previous picture are raised while only the camera moves. After a change, the second is
// lowered, so that old shadows fade sooner. The first two values were chosen on generated rooms, and the third on the
// test of a moving shadow.
#define STATIC_HISTORY_TRUST 1.4f
#define STATIC_PICTURE_TRUST 0.3f
#define CHANGED_PICTURE_TRUST (-1.2f)

/// Marks a pixel of `warped_pictures` that has no history.
#define NO_PICTURE (-1.0f)

#define NETWORK_FILM_PARAMETERS                                                                            \
    const NetworkFrame frame, __global const float4 *restrict sums, __global const uint *restrict dropped, \
        __global const FilmFeatures *restrict film_features

typedef struct {
    float4 picture;
    FilmFeatures features;
} FilmPixel;

INLINE FilmPixel read_film(NETWORK_FILM_PARAMETERS, int2 pixel) {
    const int index = unpadded_index(frame, pixel);
    const FilmFeatures sum = film_features[index];
    const float share = 1.0f / frame.film_samples;
    const FilmPixel mean = {pixel_mean(sums[index], frame.film_samples, dropped[index]),
                            {share * sum.color_root, share * sum.emission_gloss, share * sum.normal_depth}};
    return mean;
}

INLINE float3 reflected_light(const FilmPixel* film) {
    return film->picture.xyz - film->features.emission_gloss.xyz;
}

/// The launch has a work-group for each block, with one work-item for each of its columns.
__kernel void measure_light(NETWORK_FILM_PARAMETERS, __global float* restrict block_roots) {
    __local float columns[NETWORK_BLOCK];
    float sum = 0;
    for (int y = 0; y < NETWORK_BLOCK; ++y) {
        sum += film_features[unpadded_index(frame, own_pixel() * (int2)(1, NETWORK_BLOCK) + (int2)(0, y))].color_root.w;
    }
    columns[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) return;
    for (int x = 1; x < NETWORK_BLOCK; ++x) sum += columns[x];
    block_roots[index_of(padded_size_of(frame) / NETWORK_BLOCK, (int2)(get_group_id(0), get_group_id(1)))] =
        sum / (NETWORK_BLOCK * NETWORK_BLOCK) / frame.film_samples;
}

/// The typical brightness around a pixel.
INLINE float light_level(__global const float* block_roots, int2 size, int2 pixel) {
    const int2 blocks = size / NETWORK_BLOCK;
    const float2 position = (convert_float2(pixel) + 0.5f) / NETWORK_BLOCK - 0.5f, far = position - floor(position);
    const int2 first = convert_int2(floor(position));
    float rows[2];
    for (int y = 0; y < 2; ++y) {
        rows[y] = mix(block_roots[clamped_index(blocks, first + (int2)(0, y))],
                      block_roots[clamped_index(blocks, first + (int2)(1, y))], far.x);
    }
    return square(mix(rows[0], rows[1], far.y)) + 1e-18f;
}

/// Like the built-in asinh, to the few digits that the network needs.
INLINE float compress(float x) {
    const float size = fmin(fabs(x), 1e6f);
    return copysign(native_log(size + native_sqrt(size * size + 1)), x);
}

INLINE float3 relative_light(float3 light, float level) {
    const float3 ratio = light * (2 / level);
    return 0.5f * (float3)(compress(ratio.x), compress(ratio.y), compress(ratio.z));
}

/// The network predicts one set of weights for all three channels, so its outputs need not be put back in order.
INLINE float3 in_order_of_run(NetworkFrame frame, float3 color) {
    return frame.run == 0 ? color : frame.run == 1 ? color.yzx : color.zxy;
}

/// The launch has one work-item for each pixel. It warps the history, and writes the network's inputs to the start of
/// `activations`.
__kernel void encode_inputs(NETWORK_FILM_PARAMETERS, __global const float* restrict block_roots,
                            __global const float4* restrict flows,
                            __global const ModulatedLight* restrict previous_history,
                            __global const float4* restrict previous_denoised,
                            __global ModulatedLight* restrict history, __global float4* restrict warped_pictures,
                            __global uint4* restrict activations) {
    const int2 pixel = own_pixel(), size = padded_size_of(frame);
    const FilmPixel film = read_film(frame, sums, dropped, film_features, pixel);
    const FilmFeatures features = film.features;
    const float depth = features.normal_depth.w, level = light_level(block_roots, size, pixel);

    Warped warped = {{(float4)(0), (float4)(0)}, (float4)(0), 0};
    if (frame.previous_width > 0) {
        const int2 shown = (int2)(mirrored(pixel.x, frame.width), mirrored(pixel.y, frame.height));
        warped = warp(frame, previous_history, previous_denoised, shown, depth, flows[unpadded_index(frame, pixel)]);
        history[index_of(size, pixel)] = warped.history;
        warped_pictures[index_of(size, pixel)] = warped.history.light_age.w > 0 ? warped.picture : (float4)(NO_PICTURE);
    }

    const int2 next = min(pixel + 1, size - 1);
    const float2 slopes = (float2)(film_features[unpadded_index(frame, (int2)(next.x, pixel.y))].normal_depth.w,
                                   film_features[unpadded_index(frame, (int2)(pixel.x, next.y))].normal_depth.w) *
                              (1.0f / frame.film_samples) -
                          depth;
    const float3 light = in_order_of_run(frame, reflected_light(&film));
    const float3 color = in_order_of_run(frame, 2 * sqrt(clamp(features.color_root.xyz, 0.0f, 1.0f)) - 1);
    const float3 earlier = relative_light(warped.history.light_age.xyz, level);
    const int first = first_group(size, pixel, 4 * PIXEL_CHANNELS / 8);
    store_halves((float8)(relative_light(light, level), color, features.normal_depth.xy), first, activations);
    store_halves((float8)(features.normal_depth.z, 0.3f * compress(100 * slopes.x), 0.3f * compress(100 * slopes.y),
                          features.emission_gloss.w, 0.5f * compress(2 * mean3(features.emission_gloss.xyz) / level),
                          fmin(square(features.color_root.w) / (fabs(mean3(light)) + 1e-3f * level), 1.0f),
                          native_log2(fmin(frame.samples, MAX_SAMPLES)) / 3 - 1, earlier.x),
                 first + 1, activations);
    store_halves((float8)(earlier.yz, relative_light(warped.picture.xyz, level),
                          0.5f * native_log(1 + warped.history.light_age.w),
                          0.4f * compress(50 * warped.history.modulation_depth.w), 0.5f * compress(warped.speed)),
                 first + 2, activations);
}

/// The groups of 8 channels in the first level's outputs.
#define FIRST_LEVEL_GROUPS (2 * NETWORK_CHANNELS / 8)

/// The texture of a pixel: its albedo, with an offset and a gain that the network chooses. `outputs` are the pixel's
/// second group.
INLINE float3 modulation_of(const FilmPixel* film, float8 outputs) {
    const float gain = 3 - 6 / (native_exp(clamp(outputs.s6, -30.0f, 30.0f) * (2.0f / 3)) + 1);
    return (film->features.color_root.xyz + native_exp(clamp(outputs.s7 - 3, -9.0f, 3.0f))) * native_exp(gain);
}

/// The more samples a frame has, the less it needs the earlier ones.
INLINE float added_trust(NetworkFrame frame, float if_static, float after_change) {
    return mix(if_static / frame.samples, after_change, frame.scene_change);
}

/// Replaces the logits with their softmax.
INLINE void softmax(float* values, int count) {
    float largest = values[0], sum = 0;
#pragma unroll
    for (int i = 1; i < count; ++i) largest = LARGER(largest, values[i]);
#pragma unroll
    for (int i = 0; i < count; ++i) sum += values[i] = native_exp(LARGER(values[i] - largest, -80.0f));
#pragma unroll
    for (int i = 0; i < count; ++i) values[i] *= 1 / sum;
}

INLINE ModulatedLight mean_of_four(const ModulatedLight* pixels, float* logits) {
    softmax(logits, 4);
    ModulatedLight mean = {(float4)(0), (float4)(0)};
#pragma unroll
    for (int i = 0; i < 4; ++i) add_weighted(&mean, logits[i], pixels[i]);
    return mean;
}

/// The launch has one work-item for each pixel. It adds the film to as much of the warped history as the network
/// trusts, and starts the pyramid.
__kernel void add_to_history(NETWORK_FILM_PARAMETERS, const uint outputs, __global const uint4* restrict activations,
                             __global ModulatedLight* restrict history, __global ModulatedLight* restrict pyramid) {
    __local ModulatedLight group_pixels[NETWORK_GROUP_HEIGHT][NETWORK_GROUP_WIDTH];
    __local float group_logits[NETWORK_GROUP_HEIGHT][NETWORK_GROUP_WIDTH];
    const int2 pixel = own_pixel(), size = padded_size_of(frame);
    const FilmPixel film = read_film(frame, sums, dropped, film_features, pixel);
    const uint first = outputs + first_group(size, pixel, FIRST_LEVEL_GROUPS);
    const float8 predicted = load_halves(first + 1, activations);
    ModulatedLight now = {(float4)(reflected_light(&film), 0), (float4)(modulation_of(&film, predicted), 0)};
    float age = frame.samples;
    if (frame.previous_width > 0) {
        const ModulatedLight before = history[index_of(size, pixel)];
        const float trust = 2 + predicted.s5 + added_trust(frame, STATIC_HISTORY_TRUST, 0);
        const float kept = before.light_age.w / (1 + native_exp(fmin(-trust, 80.0f)));
        age += kept;
        now.light_age = (frame.samples / age) * now.light_age + (kept / age) * before.light_age;
        now.modulation_depth = (frame.samples / age) * now.modulation_depth + (kept / age) * before.modulation_depth;
    }
    now.light_age.w = fmin(age, MAX_AGE);
    now.modulation_depth.w = film.features.normal_depth.w;
    const int x = get_local_id(0), y = get_local_id(1);
    history[index_of(size, pixel)] = group_pixels[y][x] = now;
    group_logits[y][x] = load_halves(first + 2, activations).s6;
    barrier(CLK_LOCAL_MEM_FENCE);

    if ((x | y) % 2 != 0) return;
    ModulatedLight pixels[4];
    float logits[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        pixels[i] = group_pixels[y + i / 2][x + i % 2];
        logits[i] = group_logits[y + i / 2][x + i % 2];
    }
    pyramid[index_of(size / 2, pixel / 2)] = mean_of_four(pixels, logits);
}

/// The launch has one work-item for each pixel of the coarser level.
__kernel void downsample(const PyramidLevel level, __global const uint4* restrict activations,
                         __global ModulatedLight* restrict pyramid) {
    const int2 size = (int2)(level.width, level.height);
    if (any(own_pixel() >= size / 2)) return;
    ModulatedLight pixels[4];
    float logits[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const int index = index_of(size, 2 * own_pixel() + (int2)(i % 2, i / 2));
        pixels[i] = pyramid[level.first_pixel + index];
        logits[i] = load_halves(level.outputs + index * level.output_groups + 3, activations).s5;
    }
    pyramid[level.first_pixel + pixels_in_all_views(size) + index_of(size / 2, own_pixel())] =
        mean_of_four(pixels, logits);
}

/// A weighted mean of the pixel's neighbours, and of the 2 x 2 nearest pixels of the coarser level if there is one.
/// `weights` holds their logits at the start.
INLINE ModulatedLight filter_pixel(__global const ModulatedLight* image, __global const ModulatedLight* coarser,
                                   bool has_coarser, int2 size, int2 pixel, int radius, float* weights) {
    const int side = 2 * radius + 1, taps = side * side;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        // With logits of 0, the four have the weights of bilinear interpolation.
        const float across = i % 2 != pixel.x % 2 ? log(0.75f) : log(0.25f);
        const float down = i / 2 != pixel.y % 2 ? log(0.75f) : log(0.25f);
        weights[taps + i] = has_coarser ? weights[taps + i] + across + down : -1e4f;
    }
    softmax(weights, taps + 4);
    ModulatedLight sum = {(float4)(0), (float4)(0)};
#pragma unroll
    for (int i = 0; i < taps; ++i) {
        add_weighted(&sum, weights[i], image[clamped_index(size, pixel + (int2)(i % side, i / side) - radius)]);
    }
    if (!has_coarser) return sum;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const int2 near = ((pixel - 1) >> 1) + (int2)(i % 2, i / 2);
        add_weighted(&sum, weights[taps + i], coarser[clamped_index(size / 2, near)]);
    }
    return sum;
}

/// The launch has one work-item for each pixel of the level.
__kernel void filter_level(const PyramidLevel level, __global const uint4* restrict activations,
                           __global const ModulatedLight* restrict pyramid,
                           __global ModulatedLight* restrict filtered_pyramid) {
    const int2 size = (int2)(level.width, level.height), pixel = own_pixel();
    if (any(pixel >= size)) return;
    const int index = index_of(size, pixel);
    float weights[32];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        vstore8(load_halves(level.outputs + index * level.output_groups + i, activations), i, weights);
    }
    filtered_pyramid[level.first_pixel + index] =
        filter_pixel(pyramid + level.first_pixel, filtered_pyramid + level.first_pixel + pixels_in_all_views(size),
                     level.has_coarser, size, pixel, 2, weights);
}

/// The launch has one work-item for each pixel. It filters the finest level, and puts the texture and the emitted light
/// back.
__kernel void filter_picture(NETWORK_FILM_PARAMETERS, const uint outputs, __global const uint4* restrict activations,
                             __global const ModulatedLight* restrict history,
                             __global const ModulatedLight* restrict filtered_pyramid,
                             __global float4* restrict filtered_picture) {
    const int2 pixel = own_pixel(), size = padded_size_of(frame);
    const FilmPixel film = read_film(frame, sums, dropped, film_features, pixel);
    const uint first = outputs + first_group(size, pixel, FIRST_LEVEL_GROUPS);
    const float8 second = load_halves(first + 1, activations);
    float weights[16];
    vstore8(load_halves(first, activations), 0, weights);
    vstore8(second, 1, weights);
    const ModulatedLight mean = filter_pixel(history, filtered_pyramid, true, size, pixel, 1, weights);
    const float3 light = modulation_of(&film, second) * (mean.light_age.xyz / mean.modulation_depth.xyz);
    const bool is_empty = fmax(max3(film.picture.xyz), film.picture.w) == 0;
    filtered_picture[index_of(size, pixel)] =
        is_empty ? (float4)(0) : (float4)(fmax(light + film.features.emission_gloss.xyz, 0.0f), film.picture.w);
}

/// The launch has one work-item for each pixel. It anti-aliases with a weighted mean of the pixel, its four neighbours
/// and the previous picture. A later run averages its result with the earlier ones.
__kernel void blend_picture(NETWORK_FILM_PARAMETERS, const uint outputs, __global const uint4* restrict activations,
                            __global const float4* restrict filtered_picture,
                            __global const float4* restrict warped_pictures, __global float4* restrict denoised) {
    if (own_pixel().x >= frame.width || own_pixel().y >= frame.height) return;
    const int2 pixel = own_pixel() + shift_of(frame), size = padded_size_of(frame);
    const int2 cross[5] = {(int2)(0, 0), (int2)(-1, 0), (int2)(1, 0), (int2)(0, -1), (int2)(0, 1)};
    const float4 previous = frame.previous_width > 0 ? warped_pictures[index_of(size, pixel)] : (float4)(NO_PICTURE);
    float weights[8];
    vstore8(load_halves(outputs + first_group(size, pixel, FIRST_LEVEL_GROUPS) + 2, activations), 0, weights);
    weights[5] += added_trust(frame, STATIC_PICTURE_TRUST, CHANGED_PICTURE_TRUST);
    if (previous.w == NO_PICTURE) weights[5] = -1e4f;
    softmax(weights, 6);

    float4 sum = 0, brightest = 0;
    float total = 0;
#pragma unroll
    for (int i = 0; i < 5; ++i) {
        const float4 tap = filtered_picture[clamped_index(size, pixel + cross[i])];
        sum += weights[i] * tap;
        total += weights[i];
        brightest = fmax(brightest, tap);
    }
    if (previous.w != NO_PICTURE) {
        sum += weights[5] * fmin(previous, 16 * brightest);
        total += weights[5];
    }
    // An opaque pixel stays exactly opaque, although the weights have been rounded.
    float4 result = (float4)(sum.xyz, sum.w >= total ? 1 : sum.w);
    const int index = unpadded_index(frame, pixel);
    if (frame.samples > FULLY_DENOISED_SAMPLES) {
        result = mix(pixel_mean(sums[index], frame.film_samples, dropped[index]), result,
                     sqrt(FULLY_DENOISED_SAMPLES / frame.samples));
    }
    denoised[index] = frame.run > 0 ? mix(denoised[index], result, 1.0f / (frame.run + 1)) : result;
}

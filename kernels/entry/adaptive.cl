// Adaptive sampling: estimates each pixel's noise, so that the host can stop sampling the tiles that are clean.
//
// The variance of single samples would overstate the error, most of all on edges, because a pixel's samples are
// stratified. So the samples are taken in batches that grow with their number and are each stratified in themselves,
// and the error is estimated from how much the batches differ (the method of batch means).
//
// `pixel_noise` holds the pixels of the view's region, row by row.

#include "film/film.h"

/// The launch has one work-item for each pixel of the wave. It takes one sample after the other, so
/// the result does not depend on how the samples were divided into waves. `first_sample` counts as `next_sample` does.
__kernel void track_noise(const View view, const Wave wave, const uint first_sample, __global const uint* active_tiles,
                          __global const float4* samples, __global PixelNoise* pixel_noise) {
    const uint2 launched = launched_pixel(wave.shift_x, wave.shift_y);
    if (!is_in_rect(wave.tiles, launched)) return;
    const uint2 pixel = image_pixel(wave, active_tiles, launched);
    if (!is_in_rect(view.region, pixel)) return;

    PixelNoise noise = {0};
    if (first_sample > 0) noise = pixel_noise[index_in_rect(view.region, pixel)];
    uint length = noise_batch_length(first_sample);
    for (uint i = 0; i < wave.samples; ++i) {
        const float brightness = mean3(samples[path_index(wave, launched, i)].xyz);
        noise.count += 1;
        if (fabs(brightness) < 1e12f) noise.deviation += brightness - noise.mean;
        const uint next_sample = first_sample + i + 1;
        if ((next_sample & (length - 1)) != 0) continue;
        // The mean of the earlier batches has an error too, which the factor takes out of the difference.
        noise.sum_variance += square(noise.deviation) * fmax(1 - length / noise.count, 0.0f);
        noise.mean += noise.deviation / noise.count;
        noise.deviation = 0;
        length = noise_batch_length(next_sample);
    }
    noise.next_sample = first_sample + wave.samples;
    pixel_noise[index_in_rect(view.region, pixel)] = noise;
}

/// The launch has one work-item for each pixel and plane. A pixel that the step left out counts the step's samples as
/// dropped, so that its mean stays right.
__kernel void skip_samples(const View view, const Rect film_bounds, const uint step_samples, const uint next_sample,
                           const uint starts_film, __global const PixelNoise* pixel_noise, __global float4* sums,
                           __global uint* dropped) {
    const uint2 pixel = launched_pixel(view.region.x, view.region.y);
    if (!is_in_rect(view.region, pixel) || pixel_noise[index_in_rect(view.region, pixel)].next_sample == next_sample) {
        return;
    }
    const size_t index = film_index(film_bounds, get_global_id(2), pixel);
    if (starts_film) sums[index] = 0;
    dropped[index] = (starts_film ? 0 : dropped[index]) + step_samples;
}

/// The launch has one work-item for each tile of `tiles`, which is measured in tiles.
///
/// The few samples of one pixel can all miss a rare, bright path, so the pixels of a tile are judged together. The
/// tile's error is the root mean square of their relative errors, or a third of the largest if that is more.
__kernel void measure_tiles(const View view, const Rect tiles, const NoiseScale scale, const uint min_samples,
                            const uint next_sample, __global const PixelNoise* pixel_noise,
                            __global TileNoise* tile_noise) {
    const uint2 tile = launched_pixel(tiles.x, tiles.y);
    if (!is_in_rect(tiles, tile)) return;
    PixelNoise pixels[TILE_PIXELS];
    uint count = 0;
    float tile_mean = 0;
    for (uint i = 0; i < TILE_PIXELS; ++i) {
        const uint2 pixel = tile * (uint2)(TILE_WIDTH, TILE_HEIGHT) + (uint2)(i % TILE_WIDTH, i / TILE_WIDTH);
        if (!is_in_rect(view.region, pixel)) continue;
        pixels[count] = pixel_noise[index_in_rect(view.region, pixel)];
        tile_mean += pixels[count++].mean;
    }
    tile_mean /= count;

    float sum = 0, largest = 0;
    for (uint i = 0; i < count; ++i) {
        // The tile's mean steadies that of the pixel, but a lamp in the tile must not hide the noise beside it.
        const float own = fabs(pixels[i].mean),
                    brightness = 0.5f * (own + fmin(fabs(tile_mean), 4 * own)) + scale.floor;
        // A pixel that has found no light yet shows no variance. So each is taken to have just missed an outlier.
        const float squared_error =
            (pixels[i].sum_variance + square(scale.outlier)) / square(pixels[i].count * brightness);
        sum += squared_error;
        largest = fmax(largest, squared_error);
    }
    // An estimate that starts late, as on a checkpoint that had none, needs a few batches too.
    const bool is_known = pixels[0].count >= max(min_samples, 3 * noise_batch_length((uint)pixels[0].next_sample));
    const TileNoise result = {is_known ? sqrt(fmax(sum / count, largest / 9)) : INFINITY,
                              !is_known || pixels[0].next_sample == next_sample};
    tile_noise[index_in_rect(tiles, tile)] = result;
}

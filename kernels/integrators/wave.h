#pragma once

// The numbering of a wave's paths: from work-items to pixels of the full image, and between pixels and paths.

#include "math/random.h"
#include "shared/batch.h"

#define TILE_PIXELS (TILE_WIDTH * TILE_HEIGHT)

/// The pixel of this work-item, in a launch over pixels.
INLINE uint2 launched_pixel(uint shift_x, uint shift_y) {
    return (uint2)(get_global_id(0) + shift_x, get_global_id(1) + shift_y);
}

/// For a pixel to the left of the rectangle or above it, the subtraction wraps around to a large number.
INLINE bool is_in_rect(Rect rect, uint2 pixel) {
    return pixel.x - rect.x < rect.width && pixel.y - rect.y < rect.height;
}

/// The pixel's index in a buffer that holds the rectangle row by row.
INLINE uint index_in_rect(Rect rect, uint2 pixel) {
    return (pixel.y - rect.y) * rect.width + pixel.x - rect.x;
}

INLINE uint paths_per_view(Wave wave) {
    return wave.tiles.width * wave.tiles.height * wave.samples;
}

INLINE uint path_count(Wave wave) {
    return paths_per_view(wave) * wave.views;
}

// A frame of one view is spared these divisions.

INLINE uint path_view(Wave wave, uint path) {
    return wave.views > 1 ? path / paths_per_view(wave) : 0;
}

INLINE uint slice_view(Wave wave, uint slice) {
    return wave.views > 1 ? slice / wave.samples : 0;
}

/// The index of the slice's sample in its pixel's sequence.
INLINE uint slice_sample(Wave wave, uint slice) {
    return wave.first_sample + slice - slice_view(wave, slice) * wave.samples;
}

/// The settings of one view of the wave.
INLINE View own_view(View view, __global const BatchView* batch_views, uint index) {
    if (!view.is_batch) return view;
    view.camera_cone = batch_views[index].camera_cone;
    view.image_shift = batch_views[index].image_shift;
    view.near_distance = batch_views[index].near_distance;
    return view;
}

INLINE uint path_index(Wave wave, uint2 pixel, uint slice) {
    const Rect tiles = wave.tiles;
    const uint x = pixel.x - tiles.x, y = pixel.y - tiles.y;
    const uint tile = y / TILE_HEIGHT * (tiles.width / TILE_WIDTH) + x / TILE_WIDTH;
    return slice * tiles.width * tiles.height + tile * TILE_PIXELS + y % TILE_HEIGHT * TILE_WIDTH + x % TILE_WIDTH;
}

INLINE uint2 path_pixel(Wave wave, uint path) {
    const Rect tiles = wave.tiles;
    const uint tile = path % (tiles.width * tiles.height) / TILE_PIXELS, tiles_across = tiles.width / TILE_WIDTH;
    return (uint2)(tiles.x + tile % tiles_across * TILE_WIDTH + path % TILE_WIDTH,
                   tiles.y + tile / tiles_across * TILE_HEIGHT + path / TILE_WIDTH % TILE_HEIGHT);
}

/// Where a pixel of the wave's rectangle is in the image.
INLINE uint2 image_pixel(Wave wave, __global const uint* active_tiles, uint2 pixel) {
    if (!wave.is_sparse) return pixel;
    const uint corner = active_tiles[pixel.y / TILE_HEIGHT * (wave.tiles.width / TILE_WIDTH) + pixel.x / TILE_WIDTH];
    return (uint2)((corner & 0xFFFF) + pixel.x % TILE_WIDTH, (corner >> 16) + pixel.y % TILE_HEIGHT);
}

INLINE Sampler pixel_sampler(const View* view, uint2 pixel, uint index) {
    return view->stratifies_tiles ? make_tiled_sampler(view->seed, pixel, index)
                                  : make_sampler(view->seed, pixel, index);
}

INLINE Sampler path_sampler(const View* view, Wave wave, __global const uint* active_tiles, uint path) {
    const uint slice = path / (wave.tiles.width * wave.tiles.height);
    return pixel_sampler(view, image_pixel(wave, active_tiles, path_pixel(wave, path)), slice_sample(wave, slice));
}

/// The alpha of a sample, from the w that sample_w gave it.
INLINE float alpha_of(float w) {
    return w > 0 ? 1 : fabs(w);
}

/// A plane of the buffer `samples` holds one value for each path of the wave. The picture is layer 0, so its plane
/// comes first, and the index of a path's radiance is that of the path.
INLINE uint sample_index(Wave wave, uint plane, uint path) {
    return plane * path_count(wave) + path;
}

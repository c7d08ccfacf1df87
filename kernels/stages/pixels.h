#pragma once

#include "math/random.h"
#include "shared/frame.h"

/// A wave's pixel, within the region. Tiles at the right and the bottom reach past it.
INLINE uint2 region_pixel(const View* view, Wave wave, uint index) {
    const uint number = wave.first_pixel + index;
    const uint tile = number / (TILE_WIDTH * TILE_HEIGHT);
    const uint tiles_across = (view->region_width + TILE_WIDTH - 1) / TILE_WIDTH;
    return (uint2)(tile % tiles_across * TILE_WIDTH + number % TILE_WIDTH,
                   tile / tiles_across * TILE_HEIGHT + number / TILE_WIDTH % TILE_HEIGHT);
}

INLINE bool is_in_region(const View* view, uint2 pixel) {
    return pixel.x < view->region_width && pixel.y < view->region_height;
}

/// A path's pixel in the full image.
INLINE uint2 image_pixel(const View* view, Wave wave, uint path) {
    return region_pixel(view, wave, path % wave.pixels) + (uint2)(view->region_x, view->region_y);
}

INLINE Sampler path_sampler(const View* view, Wave wave, uint path) {
    return make_sampler(view->seed, image_pixel(view, wave, path), wave.first_sample + path / wave.pixels);
}

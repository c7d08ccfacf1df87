#pragma once

// Between work-items, pixels of the full image, and the paths of a wave.

#include "math/random.h"
#include "shared/frame.h"

#define TILE_PIXELS (TILE_WIDTH * TILE_HEIGHT)

INLINE uint2 launched_pixel(uint shift_x, uint shift_y) {
    return (uint2)(get_global_id(0) + shift_x, get_global_id(1) + shift_y);
}

/// A pixel before the window wraps around to far behind it.
INLINE bool is_in_window(Window window, uint2 pixel) {
    return pixel.x - window.x < window.width && pixel.y - window.y < window.height;
}

INLINE uint place_in(Window window, uint2 pixel) {
    return (pixel.y - window.y) * window.width + pixel.x - window.x;
}

INLINE bool is_in_wave(Wave wave, uint2 pixel) {
    const Window tiles = {wave.x, wave.y, wave.width, wave.height};
    return is_in_window(tiles, pixel);
}

/// `sample` counts from the wave's first.
INLINE uint path_of(Wave wave, uint2 pixel, uint sample) {
    const uint x = pixel.x - wave.x, y = pixel.y - wave.y;
    const uint tile = y / TILE_HEIGHT * (wave.width / TILE_WIDTH) + x / TILE_WIDTH;
    return sample * wave.width * wave.height + tile * TILE_PIXELS + y % TILE_HEIGHT * TILE_WIDTH + x % TILE_WIDTH;
}

INLINE Sampler path_sampler(const View* view, Wave wave, uint path) {
    const uint pixels = wave.width * wave.height, tiles_across = wave.width / TILE_WIDTH;
    const uint tile = path % pixels / TILE_PIXELS;
    const uint2 pixel = (uint2)(wave.x + tile % tiles_across * TILE_WIDTH + path % TILE_WIDTH,
                                wave.y + tile / tiles_across * TILE_HEIGHT + path / TILE_WIDTH % TILE_HEIGHT);
    return make_sampler(view->seed, pixel, wave.first_sample + path / pixels);
}

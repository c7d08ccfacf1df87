#pragma once

// The network's images. They have the padded size, except for the film, `flows` and the denoised pictures. Each
// holds the views of a batch one after the other, and the third dimension of a launch counts them.

#include "math/vendor.h"
#include "shared/network.h"

INLINE int2 padded(uint width, uint height) {
    return ((int2)(width, height) + NETWORK_BLOCK - 1) / NETWORK_BLOCK * NETWORK_BLOCK;
}

INLINE int shift_of(NetworkFrame frame) {
    return frame.run * NETWORK_SHIFT;
}

INLINE int2 padded_size_of(NetworkFrame frame) {
    return padded(frame.width + shift_of(frame), frame.height + shift_of(frame));
}

INLINE int2 own_pixel(void) {
    return (int2)(get_global_id(0), get_global_id(1));
}

INLINE int index_of(int2 size, int2 pixel) {
    return ((int)get_global_id(2) * size.y + pixel.y) * size.x + pixel.x;
}

INLINE int pixels_in_all_views(int2 size) {
    return get_global_size(2) * size.x * size.y;
}

INLINE int clamped_index(int2 size, int2 pixel) {
    return index_of(size, clamp(pixel, (int2)(0), size - 1));
}

INLINE int mirrored(int x, int size) {
    x = max(x, -1 - x);
    if (x < size) return x;
    x %= 2 * size;
    return min(x, 2 * size - 1 - x);
}

/// The index in the film of the pixel that a pixel of the padded image shows.
INLINE int unpadded_index(NetworkFrame frame, int2 pixel) {
    const int2 size = (int2)(frame.width, frame.height), shown = pixel - shift_of(frame);
    return index_of(size, (int2)(mirrored(shown.x, size.x), mirrored(shown.y, size.y)));
}

INLINE void add_weighted(ModulatedLight* sum, float weight, ModulatedLight term) {
    sum->light_age += weight * term.light_age;
    sum->modulation_depth += weight * term.modulation_depth;
}

/// The group of 8 channels at which a pixel's own start, in an image of the first level that has this many groups.
INLINE int first_group(int2 size, int2 pixel, int groups) {
    return index_of(size / 2, pixel / 2) * groups + (pixel.y % 2 * 2 + pixel.x % 2) * (PIXEL_CHANNELS / 8);
}

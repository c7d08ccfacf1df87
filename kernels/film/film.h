#pragma once

// Reads the film, for the passes that show it.

#include "integrators/wave.h"

/// The film's buffers hold one plane of `bounds` for each view of each rendered layer.
INLINE size_t film_index(Rect bounds, uint plane, uint2 pixel) {
    return (size_t)plane * bounds.width * bounds.height + index_in_rect(bounds, pixel);
}

typedef struct {
    FilmLayer layer;
    __global const float4* sums;
    __global const uint* dropped;
    __global const float4* denoised;
} Film;

// A kernel takes the members one by one, as it does those of the scene.
#define FILM_PARAMETERS                                                                    \
    const FilmLayer film_layer, __global const float4 *sums, __global const uint *dropped, \
        __global const float4 *denoised
#define FILM_FROM_PARAMETERS film_of_view((Film){film_layer, sums, dropped, denoised})

/// The third dimension of a launch that reads the film counts the views.
INLINE Film film_of_view(Film film) {
    film.layer.plane += get_global_id(2);
    return film;
}

/// The mean of the pixel's samples, blended with the denoised picture if there is one.
INLINE float4 film_value(const Film* film, uint2 pixel) {
    const FilmLayer layer = film->layer;
    if (layer.samples == 0) return 0;
    const size_t index = film_index(layer.bounds, layer.plane, pixel);
    if (layer.denoised_weight == 1) return film->denoised[index];
    const float4 mean = pixel_mean(film->sums[index], layer.samples, film->dropped[index]);
    return layer.denoised_weight > 0 ? mix(mean, film->denoised[index], layer.denoised_weight) : mean;
}

INLINE bool is_background(const Film* film, uint2 pixel) {
    return film->dropped[film_index(film->layer.bounds, film->layer.plane, pixel)] & PIXEL_IS_BACKGROUND;
}

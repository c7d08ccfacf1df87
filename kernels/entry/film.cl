// Adds the results of a wave to the film and to the count of rays.

#include "film/film.h"
#include "shared/queues.h"

/// The launch has one work-item for each pixel and plane of the film. It adds the pixel's samples in their order, so
/// that the sum does not depend on how the samples were divided into waves. A sample that is not finite is dropped and
/// counted.
__kernel void accumulate(const View view, const Wave wave, const Rect film_bounds, const uint starts_film,
                         __global const uint* active_tiles, __global const float4* samples, __global float4* sums,
                         __global uint* dropped, __global float* reflectances, __global Totals* totals) {
    const uint2 launched = launched_pixel(wave.shift_x, wave.shift_y);
    const uint film_plane = get_global_id(2);
    const uint plane = film_plane / wave.views, first_slice = film_plane % wave.views * wave.samples;
    if (!is_in_rect(wave.tiles, launched)) return;
    const uint2 pixel = image_pixel(wave, active_tiles, launched);
    if (!is_in_rect(view.region, pixel)) return;

    const size_t index = film_index(film_bounds, film_plane, pixel);
    float4 sum = starts_film ? (float4)(0) : sums[index];
    uint not_finite = 0;
    for (uint i = 0; i < wave.samples; ++i) {
        const float4 sample = samples[sample_index(wave, plane, path_index(wave, launched, first_slice + i))];
        if (all(isfinite(sample))) {
            sum += (float4)(sample.xyz, alpha_of(sample.w));
        } else {
            ++not_finite;
        }
    }
    sums[index] = sum;
    if (starts_film) {
        const float w = samples[sample_index(wave, plane, path_index(wave, launched, first_slice))].w;
        dropped[index] = w > 0 ? 0 : PIXEL_IS_BACKGROUND;
        reflectances[index] = w > 0 ? w : 1;
    }
    if (not_finite) {
        dropped[index] += not_finite;
        atomic_add(&totals->dropped_samples, not_finite);
    }
}

/// One work-item adds the wave's rays to the total, and resets the queues' counters for the next wave.
__kernel void count_rays(const View view, const uint camera_rays, __global QueueCounters* counters,
                         __global Totals* totals) {
    const QueueCounters empty = {0};
    ulong rays = camera_rays;
    for (uint round_index = 0; round_index <= view.max_depth; ++round_index) {
        rays += counters[round_index].rays + counters[round_index].shadow_rays;
        counters[round_index] = empty;
    }
    totals->rays += rays;
}

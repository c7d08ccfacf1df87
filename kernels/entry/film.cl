#include "shading/tone_maps.h"
#include "stages/pixels.h"

/// Books a wave's rays, and leaves the counters at 0 for the next. The first queue also has paths outside the region.
INLINE void book_rays(uint camera_rays, uint bounces, __global Counters* counters, __global Totals* totals) {
    counters[0].paths = camera_rays;
    for (uint bounce = 0; bounce <= bounces; ++bounce) {
        const Counters none = {0};
        totals->rays += counters[bounce].paths + counters[bounce].shadows;
        counters[bounce] = none;
    }
}

/// Adds a wave's samples to their pixels' sums, in order. `dropped` counts those that were not finite.
__kernel void accumulate(const View view, const Wave wave, const Window film, const uint starts_film,
                         const uint camera_rays, __global const float4* samples, __global float4* sums,
                         __global uint* dropped, __global Counters* counters, __global Totals* totals) {
    const uint2 pixel = launched_pixel(wave.shift_x, wave.shift_y);
    if (pixel.x == wave.x && pixel.y == wave.y) book_rays(camera_rays, view.bounces, counters, totals);
    if (!is_in_wave(wave, pixel) || !is_in_window(view.region, pixel)) return;

    const uint place = place_in(film, pixel);
    float4 sum = starts_film ? (float4)(0) : sums[place];
    uint bad = 0;
    for (uint i = 0; i < wave.samples; ++i) {
        const float4 sample = samples[path_of(wave, pixel, i)];
        if (all(isfinite(sample))) {
            sum += (float4)(sample.xyz, fabs(sample.w));
        } else {
            ++bad;
        }
    }
    sums[place] = sum;
    if (starts_film) dropped[place] = samples[path_of(wave, pixel, 0)].w > 0 ? 0 : PIXEL_IS_BACKGROUND;
    if (bad) dropped[place] += bad;
    if (bad) atomic_add(&totals->dropped_samples, bad);
}

INLINE float4 film_value(const Display* display, __global const float4* sums, __global const uint* dropped,
                         uint2 pixel) {
    const uint place = place_in(display->film, pixel);
    return display->samples == 0 ? (float4)(0) : sums[place] / kept_samples(display->samples, dropped[place]);
}

/// Each cell's mean luminance and its weight, from 8 x 8 of its pixels. A backdrop has little say beside a model.
__kernel void meter_cells(const Display display, __global const float4* sums, __global const uint* dropped,
                          __global float2* cells) {
    const uint cell = get_global_id(0);
    float4 total = 0;
#pragma unroll 8
    for (uint i = 0; i < 64; ++i) {
        const uint x = (cell % METER_SIDE * 8 + i % 8) * display.region.width / (METER_SIDE * 8);
        const uint y = (cell / METER_SIDE * 8 + i / 8) * display.region.height / (METER_SIDE * 8);
        const uint2 pixel = (uint2)(display.region.x + x, display.region.y + y);
        const float weight = dropped[place_in(display.film, pixel)] & PIXEL_IS_BACKGROUND ? 0.05f : 1;
        total += weight * film_value(&display, sums, dropped, pixel);
    }
    cells[cell] = (float2)(luminance(total.xyz), total.w) / 64;
}

/// One group of METER_SIDE work-items finds the picture's typical luminance, by bisection: a quantile a little above
/// the median, which neither a window nor deep shade can rule, softened so that it never jumps (Huber 1964). The middle
/// of the picture counts most, and black cells not at all.
__kernel void meter_picture(__global const float2* cells, __global float* typical) {
    __local float pulls[METER_SIDE];
    const uint column = get_local_id(0);
    float2 stops_and_weights[METER_SIDE];
#pragma unroll
    for (uint row = 0; row < METER_SIDE; ++row) {
        const float2 cell = cells[row * METER_SIDE + column];
        const float2 place = ((float2)(column, row) + 0.5f) * (2.0f / METER_SIDE) - 1;
        stops_and_weights[row] = cell.x > 0 && cell.y > 0 ? (float2)(native_log2(cell.x / cell.y),
                                                                     cell.y * native_exp(-3 * dot(place, place)))
                                                          : (float2)(0);
    }
    float stops = 0;
    for (float step = 32; step > 0.001f; step /= 2) {
        float pull = 0;
#pragma unroll
        for (uint row = 0; row < METER_SIDE; ++row) {
            pull += stops_and_weights[row].y * clamp(stops_and_weights[row].x - stops, -0.35f, 0.65f);
        }
        pulls[column] = pull;
        barrier(CLK_LOCAL_MEM_FENCE);
        pull = 0;
        for (uint other = 0; other < METER_SIDE; ++other) pull += pulls[other];
        barrier(CLK_LOCAL_MEM_FENCE);
        stops += sign(pull) * step;
    }
    if (column == 0) *typical = exp2(stops);
}

/// What automatic exposure makes of the typical luminance.
#define MIDDLE_GREY 0.25f

/// sRGB-encoded, with straight alpha.
INLINE float4 shown_color(const Display* display, float4 value, __global const float* typical) {
    const float3 color = value.w > 0 ? value.xyz / value.w : (float3)(0);
    if (display->layer == LAYER_ALBEDO) return (float4)(encode_srgb(color), value.w);
    if (display->layer == LAYER_NORMAL) return (float4)(0.5f * color + 0.5f, value.w);
    if (display->layer == LAYER_DEPTH) return (float4)(color / (color + *typical), value.w);
    if (display->layer == LAYER_COST) return (float4)(heat_color(value.x / HOTTEST_COST), 1);
    const float exposure = display->exposure * (display->auto_exposure ? MIDDLE_GREY / *typical : 1);
    return (float4)(tone_map(exposure * color, display->tone_map), value.w);
}

/// `pixels` has the film's window.
__kernel void show_in_buffer(const Display display, __global const float4* sums, __global const uint* dropped,
                             __global const float* typical, __global uchar4* pixels) {
    const uint2 pixel = launched_pixel(display.shift_x, display.shift_y);
    if (!is_in_window(display.region, pixel)) return;
    pixels[place_in(display.film, pixel)] =
        convert_uchar4_sat(shown_color(&display, film_value(&display, sums, dropped, pixel), typical) * 255 + 0.5f);
}

#ifdef __IMAGE_SUPPORT__
__kernel void show_in_image(const Display display, __global const float4* sums, __global const uint* dropped,
                            __global const float* typical, __write_only image2d_t image) {
    const uint2 pixel = launched_pixel(display.shift_x, display.shift_y);
    if (!is_in_window(display.region, pixel)) return;
    write_imagef(image, convert_int2(pixel),
                 shown_color(&display, film_value(&display, sums, dropped, pixel), typical));
}
#endif

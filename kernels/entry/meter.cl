// Measures the light of a picture, for automatic exposure.

#include "film/film.h"
#include "film/tone_maps.h"

/// Each work-group of METER_SIDE work-items measures one cell of the picture, from 8 x 8 of its pixels. It writes the
/// light that falls on them, which is their luminance divided by their reflectance, and their weight. Pixels of the
/// background get a low weight, so that a small model decides the exposure.
__kernel void meter_cells(FILM_PARAMETERS, const Display display, __global const float* reflectances,
                          __global float2* cells) {
    __local float3 pixels[64];
    const Film film = FILM_FROM_PARAMETERS;
    const uint cell = get_group_id(0);
    for (uint i = get_local_id(0); i < 64; i += METER_SIDE) {
        const uint x = (cell % METER_SIDE * 8 + i % 8) * display.region.width / (METER_SIDE * 8);
        const uint y = (cell / METER_SIDE * 8 + i / 8) * display.region.height / (METER_SIDE * 8);
        const uint2 pixel = (uint2)(display.region.x + x, display.region.y + y);
        const float4 value = (is_background(&film, pixel) ? 0.05f : 1) * film_value(&film, pixel);
        const float reflectance = reflectances[film_index(film.layer.bounds, film.layer.plane, pixel)];
        pixels[i] = (float3)(luminance(value.xyz), value.w * reflectance, value.w);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    float3 total = 0;
    for (uint i = 0; i < 64; ++i) total += pixels[i];
    cells[get_global_id(2) * METER_SIDE * METER_SIDE + cell] =
        total.x > 0 && total.y > 0 ? (float2)(total.x / total.y, total.z / 64) : (float2)(0);
}

// Unrolling keeps a GPU's array in registers, but would double the time that this file takes to compile for a CPU.
#if IS_CPU
#define UNROLL_ON_GPU _Pragma("nounroll")
#else
#define UNROLL_ON_GPU _Pragma("unroll")
#endif

/// One work-group of METER_SIDE work-items finds each view's typical light.
///
/// A mean would be ruled by a bright window or by deep shade, and a median can jump when the view changes a little. So
/// this is a soft quantile a little above the median (Huber 1964). Each cell pulls the estimate towards its own log
/// value with a force that is clamped, and bisection finds the value at which the forces balance. Cells in the
/// middle of the picture have the most weight, and black cells have none.
__kernel void meter_picture(__global const float2* cells, __global float* typical_light) {
    __local float pulls[METER_SIDE];
    const uint column = get_local_id(0);
    float2 stops_and_weights[METER_SIDE];
    UNROLL_ON_GPU
    for (uint row = 0; row < METER_SIDE; ++row) {
        const float2 cell = cells[(get_global_id(2) * METER_SIDE + row) * METER_SIDE + column];
        const float2 offset = ((float2)(column, row) + 0.5f) * (2.0f / METER_SIDE) - 1;
        stops_and_weights[row] =
            cell.x > 0 ? (float2)(native_log2(cell.x), cell.y * native_exp(-3 * dot(offset, offset))) : (float2)(0);
    }
    float stops = 0;
    for (float step = 32; step > 0.001f; step /= 2) {
        float pull = 0;
        UNROLL_ON_GPU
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
    if (column == 0) typical_light[get_global_id(2)] = exp2(stops);
}

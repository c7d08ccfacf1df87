#pragma once

// The environment map as a light. The map is equirectangular. Before it is rotated, +Y is at its top and -Z is in its
// middle. It is sampled by a piecewise constant distribution over a grid of cells, which picks a row and then a cell in
// that row. `environment_cells` holds the intervals of the rows first, and then the intervals of each row's cells.

#include "geometry/texture.h"
#include "math/sampling.h"

INLINE float2 map_uv(const Lighting* lighting, float3 direction) {
    const float2 turn = lighting->rotation;
    const float x = turn.x * direction.x - turn.y * direction.z, z = turn.y * direction.x + turn.x * direction.z;
    return (float2)(0.5f + atan2(x, -z) / (2 * PI), atan2(sqrt(x * x + z * z), direction.y) / PI);
}

INLINE float3 map_direction(const Lighting* lighting, float2 uv) {
    const float2 turn = lighting->rotation, around = on_circle(uv.x), down = on_circle(0.5f * uv.y + 0.5f);
    const float x = down.y * around.y, z = -down.y * around.x;
    return (float3)(turn.x * x + turn.y * z, down.x, turn.x * z - turn.y * x);
}

INLINE bool has_map(const Scene* scene) {
    return HAS_ENVIRONMENT_MAP && scene->lighting.map_width > 0;
}

INLINE float3 interpolate_map(__global const float4* texels, int width, int height, float2 uv) {
    const Taps x = taps_along(uv.x, width, false, false, false), y = taps_along(uv.y, height, true, false, false);
    __global const float4* top = texels + y.low * width;
    __global const float4* bottom = texels + y.high * width;
    return mix(mix(top[x.low], top[x.high], x.blend), mix(bottom[x.low], bottom[x.high], x.blend), y.blend).xyz;
}

INLINE float3 map_radiance(const Scene* scene, float2 uv) {
    const Lighting* lighting = &scene->lighting;
    return lighting->environment.xyz *
           interpolate_map(scene->environment_map, lighting->map_width, lighting->map_height, uv);
}

INLINE bool has_backdrop(const Scene* scene) {
    return HAS_BACKDROP && scene->lighting.backdrop != BACKDROP_ENVIRONMENT;
}

INLINE float3 backdrop_radiance(const Scene* scene, float3 direction) {
    const Lighting* lighting = &scene->lighting;
    if (lighting->backdrop == BACKDROP_COLOR) return unpack3(lighting->backdrop_color);
    return lighting->environment.xyz *
           interpolate_map(scene->environment_map + lighting->map_width * lighting->map_height, BLURRED_MAP_WIDTH,
                           BLURRED_MAP_HEIGHT, map_uv(lighting, direction));
}

/// Samples by inverting the CDF, which keeps samples stratified. The guide table narrows the binary search to a few
/// intervals (Chen and Asau 1974). Returns the interval, multiplies `*probability` by the interval's probability, and
/// remaps `*u` to the position within the interval.
INLINE uint sample_intervals(__global const Interval* intervals, uint count, float* u, float* probability) {
    const Interval start = intervals[min((uint)(*u * count), count - 1)];
    uint low = start.search_first, high = start.search_last;
    while (low < high) {
        const uint middle = (low + high + 1) / 2;
        if (intervals[middle].cdf <= *u) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    *probability *= intervals[low].probability;
    *u = remap_sample(*u, intervals[low].cdf, intervals[low].probability);
    return low;
}

INLINE __global const Interval* cells_of_row(const Scene* scene, uint row) {
    return scene->environment_cells + scene->lighting.cell_rows + row * scene->lighting.cell_columns;
}

/// Converts the probability of the direction's cell to a pdf with respect to solid angle.
INLINE float cell_pdf(const Lighting* lighting, float probability, float3 direction) {
    const float sine = sqrt(fmax(dot(direction.xz, direction.xz), 1e-12f));
    return probability * (lighting->cell_columns * lighting->cell_rows) / (2 * PI * PI * sine);
}

/// Returns the UV of the sampled direction in the map.
INLINE float2 sample_map(const Scene* scene, float2 u, float3* direction, float* pdf) {
    const Lighting* lighting = &scene->lighting;
    float across = u.x, down = u.y, probability = 1;
    const uint row = sample_intervals(scene->environment_cells, lighting->cell_rows, &down, &probability);
    const uint column = sample_intervals(cells_of_row(scene, row), lighting->cell_columns, &across, &probability);
    const float2 uv = (float2)((column + across) / lighting->cell_columns, (row + down) / lighting->cell_rows);
    *direction = map_direction(lighting, uv);
    *pdf = cell_pdf(lighting, probability, *direction);
    return uv;
}

INLINE float map_pdf(const Scene* scene, float2 uv, float3 direction) {
    const Lighting* lighting = &scene->lighting;
    const uint row = min((uint)(saturate(uv.y) * lighting->cell_rows), lighting->cell_rows - 1);
    const uint column = min((uint)(saturate(uv.x) * lighting->cell_columns), lighting->cell_columns - 1);
    return cell_pdf(lighting, scene->environment_cells[row].probability * cells_of_row(scene, row)[column].probability,
                    direction);
}

#pragma once

// Walks a ray through the cells of the scene's grids, and looks up their voxels.

#include "geometry/scene.h"
#include "math/random.h"

/// A ray in the space of one volume's grid, with the same t.
typedef struct {
    float3 origin, direction, inverse;
    float entry, exit;  ///< of the volume's box
} GridRay;

/// The part of a ray that lies in a box, as its first and its last t.
INLINE float2 clip_to_box(float3 origin, float3 inverse, float3 low, float3 high) {
    const float3 a = (low - origin) * inverse, b = (high - origin) * inverse;
    return (float2)(max3(fmin(a, b)), -max3(-fmax(a, b)));
}

INLINE GridRay grid_ray(__global const Volume* volume, Ray ray) {
    GridRay local_ray = {transform_point(volume->to_grid, ray.origin),
                         transform_vector(volume->to_grid, ray.direction)};
    local_ray.inverse = SAFE_INVERSE(local_ray.direction);
    const float2 inside = clip_to_box(local_ray.origin, local_ray.inverse, unpack3(volume->low), unpack3(volume->high));
    local_ray.entry = inside.x;
    local_ray.exit = inside.y;
    return local_ray;
}

INLINE uint3 clamp_to_grid(__global const Volume* volume, float3 point) {
    return convert_uint3(clamp(point, (float3)(0), convert_float3(CELL_SIDE * volume->cells.xyz - 1)));
}

INLINE VolumeCell cell_at(const Scene* scene, __global const Volume* volume, uint3 voxel) {
    const uint3 cell = voxel / CELL_SIDE;
    return scene->volume_cells[volume->first_cell + (cell.z * volume->cells.y + cell.y) * volume->cells.x + cell.x];
}

/// Returns the volume's highest rate of collisions from `t` on, and lowers `*end` to where that may change.
INLINE float majorant_from(const Scene* scene, __global const Volume* volume, GridRay ray, float t, float* end) {
    if (t >= ray.exit || ray.entry >= ray.exit) return 0;
    if (t < ray.entry) {
        *end = fmin(*end, ray.entry);
        return 0;
    }
    // On the face between two cells, the nudge picks the one ahead.
    const float3 ahead = copysign((float3)(1), ray.inverse);
    const uint3 voxel = clamp_to_grid(volume, ray.origin + t * ray.direction + 0x1p-8f * ahead);
    const float majorant = cell_at(scene, volume, voxel).majorant;
    const float3 corner = convert_float3(voxel / CELL_SIDE) + 0.5f + (0.5f + fmax(-majorant, 0.0f)) * ahead;
    *end = fmin(fmin(*end, ray.exit), -max3((ray.origin - CELL_SIDE * corner) * ray.inverse));
    return fmax(majorant, 0.0f) * volume->collision_rate;
}

/// Reads one of the eight voxels around the point, so that its mean is the trilinear interpolation. Tracking is linear
/// in each value that it reads, so it stays unbiased with an eighth of the loads.
INLINE float sample_grid(const Scene* scene, __global const Volume* volume, GridRay ray, float t, uint bits) {
    if (t < ray.entry || t >= ray.exit) return 0;
    const float3 jitter = (convert_float3((uint3)(bits, bits >> 10, bits >> 20) & 1023) + 0.5f) * 0x1p-10f;
    const uint3 voxel = clamp_to_grid(volume, ray.origin + t * ray.direction + jitter), in_cell = voxel % CELL_SIDE;
    const uint brick = cell_at(scene, volume, voxel).brick;
    return scene->voxels[volume->first_voxel + ((brick * CELL_SIDE + in_cell.z) * CELL_SIDE + in_cell.y) * CELL_SIDE +
                         in_cell.x];
}

/// The sums over all the volumes at one point.
typedef struct {
    float3 scattering, extinction, emission;
    float asymmetry;  ///< times the mean of `scattering`
} VolumePoint;

/// Most scenes have one volume, so the caller keeps that one's ray in `first`.
INLINE VolumePoint sample_volumes(const Scene* scene, Ray ray, GridRay first, float t, uint bits) {
    VolumePoint point = {(float3)(0), (float3)(0), (float3)(0), 0};
#pragma unroll 1
    for (uint i = 0; i < scene->volume_count; ++i) {
        __global const Volume* volume = scene->volumes + i;
        const float value = sample_grid(scene, volume, i == 0 ? first : grid_ray(volume, ray), t, bits);
        const float3 scattering = value * unpack3(volume->scattering);
        point.scattering += scattering;
        point.extinction += scattering + value * unpack3(volume->absorption);
        point.emission += value * unpack3(volume->emission);
        point.asymmetry += mean3(scattering) * volume->asymmetry;
    }
    return point;
}

/// As majorant_from, for all the volumes together. `*end` stays above `t`.
INLINE float total_majorant(const Scene* scene, Ray ray, GridRay first, float t, float* end) {
    float majorant = 0;
#pragma unroll 1
    for (uint i = 0; i < scene->volume_count; ++i) {
        __global const Volume* volume = scene->volumes + i;
        majorant += majorant_from(scene, volume, i == 0 ? first : grid_ray(volume, ray), t, end);
    }
    *end = fmax(*end, t * (1 + 4 * MACHINE_EPSILON) + FLT_MIN);
    return majorant;
}

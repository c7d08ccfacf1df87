#pragma once

#include "geometry/ray.h"

// The sampler's dimensions: the camera's, and then those of each bounce.
enum { DIMENSION_PIXEL, DIMENSION_LENS, DIMENSION_CAMERA_NOISE, CAMERA_DIMENSIONS };
enum { DIMENSION_CHOICES, DIMENSION_LIGHT, DIMENSION_BSDF, DIMENSION_NOISE, BOUNCE_DIMENSIONS };

// Path::pdf where no light was sampled, so that an emitter that is hit counts in full.
#define AFTER_SHARP_BOUNCE 0.0f
#define STILL_IN_SIGHT (-1.0f)  // every bounce since the camera was sharp

/// What a path carries from one hit to the next, beside its ray. It is packed in both pipelines, so they round alike.
typedef struct {
    float3 throughput;
    float pdf;    ///< of the ray's direction
    uint normal;  ///< of the last Receiver, or NO_DIRECTION
    uint cone;    ///< the upper halves of two floats: its width at the ray's origin, and its spread in radians
    uint medium;  ///< the material that the ray runs inside, or NONE
} Path;

INLINE uint pack_cone(float width, float spread) {
    return as_uint(width) >> 16 | (as_uint(spread) & 0xFFFF0000u);
}

INLINE float cone_spread(uint cone) {
    return as_float(cone & 0xFFFF0000u);
}

INLINE float cone_width(uint cone, float distance) {
    return as_float(cone << 16) + distance * cone_spread(cone);
}

INLINE QueuedPath queue_path(Path path) {
    const QueuedPath queued = {(float4)(path.throughput, path.pdf), (uint4)(path.normal, path.cone, path.medium, 0)};
    return queued;
}

INLINE Path dequeue_path(QueuedPath queued) {
    const uint4 packed = queued.normal_cone_medium;
    const Path path = {queued.throughput_pdf.xyz, queued.throughput_pdf.w, packed.x, packed.y, packed.z};
    return path;
}

INLINE QueuedRay queue_ray(Ray ray, float tag) {
    const QueuedRay queued = {(float4)(ray.origin, as_float(ray.seed)), (float4)(ray.direction, tag)};
    return queued;
}

INLINE Ray dequeue_ray(QueuedRay queued, float t_max) {
    return make_ray(queued.origin_seed.xyz, queued.direction_tag.xyz, t_max, as_uint(queued.origin_seed.w));
}

#pragma once

#include "math/vector.h"
#include "shared/queues.h"

#define FAR_AWAY 1e30f

/// `direction` may have any length; t counts in it.
typedef struct {
    float3 origin;
    float3 direction;
    float t_min;  ///< not negative
    float t_max;
    uint seed;  ///< decides which partly transparent surfaces stop it
} Ray;

INLINE Ray make_ray(float3 origin, float3 direction, float t_max, uint seed) {
    const Ray ray = {origin, direction, 0, t_max, seed};
    return ray;
}

#include "geometry/projection.h"
#include "geometry/surface.h"
#include "geometry/traversal.h"

/// One work-item reports on one pixel. `place` is that in the film, or NONE.
__kernel void pick(const Shot shot, const int2 pixel, SCENE_PARAMETERS, const uint place, const uint samples,
                   __global const float4* sums, __global const uint* dropped, __global Pick* result) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const float3 near = point_at(&shot, pixel, 0), direction = unit(point_at(&shot, pixel, 1) - near);
    const Hit hit =
        trace_ray(&scene, make_ray(shot.camera.position_aperture.xyz + near, direction, FAR_AWAY, 0), BOUNCE_QUERY).hit;
    Pick found = {.slot = hit.slot};
    if (place != NONE) found.value = sums[place] / kept_samples(samples, dropped[place]);
    if (hit.slot != NONE) {
        const Surface surface = surface_at(&scene, hit);
        found.position.xyz = surface.position;
        found.instance = surface.instance;
        found.material = material_index(surface.triangle);
    }
    *result = found;
}

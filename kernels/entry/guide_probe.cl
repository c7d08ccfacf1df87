// Finds out whether the surfaces in view are enclosed. In the open, most light comes straight from the sky or a lamp,
// and the guide would cost more than it saves.

#include "geometry/surface.h"
#include "integrators/camera.h"
#include "shared/guide.h"
#include "traversal/traversal.h"

/// Each work-item traces a camera ray, and then a diffuse bounce from what that hit.
__kernel void probe_enclosure(SCENE_PARAMETERS, const View view, const Camera eye, __global ProbeCounts* probe_counts) {
    const Scene scene = SCENE_OF_VIEW(0);
    const Sampler sampler = whole_image_sampler(&view, get_global_id(0));
    Ray ray = generate_ray(&eye, &view, random_pixel(&view, sampler), sampler);
    Query query = BOUNCE_QUERY;
    query.culled_materials = view.culled_materials;
#pragma unroll 1
    for (uint depth = 0; depth < 2; ++depth) {
        const Hit hit = trace_ray(&scene, ray, query).hit;
        if (is_miss(hit)) return;
        atomic_inc(depth == 0 ? &probe_counts->first_hits : &probe_counts->second_hits);
        const SurfacePoint point = hit_point(&scene, hit);
        const float3 side = dot(ray.direction, point.normal) > 0 ? -point.normal : point.normal;
        const float3 bounce = sample_cosine_hemisphere(sample_2d(sampler, CAMERA_DIMENSIONS));
        ray = make_ray(offset_origin(&point, side), to_world(frame_around(side), bounce), FAR_AWAY, ray.seed);
        query.culled_materials = 0;
    }
}

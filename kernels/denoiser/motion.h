#pragma once

// Finds where a visible surface was in the previous step.

#include "denoiser/projection.h"
#include "geometry/surface.h"

typedef struct {
    float3 previous_point;  ///< relative to the previous camera
    float2 uv;              ///< from the point's place in the image to its place in the previous image
    float depth;
    float previous_depth;
} Motion;

/// The vector from the hit to where the same point of its triangle was in the previous step.
INLINE float3 motion_back(const Scene* scene, Hit hit, __global const Vertex* previous_vertices,
                          __global const Instance* previous_instances) {
    Scene previous = *scene;
    previous.vertices = previous_vertices;
    previous.instances = previous_instances;
    return is_miss(hit) ? (float3)(0) : hit_point(&previous, hit).position - hit_point(scene, hit).position;
}

/// `point` is where the surface appears, relative to the camera, and `hit` is that of the camera ray.
INLINE Motion find_motion(const Scene* scene, const DenoiserStep* step, __global const Vertex* previous_vertices,
                          __global const Instance* previous_instances, Hit hit, float3 point) {
    float3 previous_point =
        point + (step->current.camera.position_aperture.xyz - step->previous.camera.position_aperture.xyz);
    if (step->scene_changed) previous_point += motion_back(scene, hit, previous_vertices, previous_instances);
    const float3 now = project(&step->current, point), before = project(&step->previous, previous_point);
    // A motion of 2 leads off the screen, which is right for a point that was behind the camera.
    const float2 uv = step->static_steps > 0 ? (float2)(0) : before.z > 0 ? before.xy - now.xy : (float2)(2);
    const Motion motion = {previous_point, uv, now.z, before.z};
    return motion;
}

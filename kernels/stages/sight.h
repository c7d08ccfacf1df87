#pragma once

// What a camera ray shows, without its lighting. It looks on through mirrors and clear glass.

#include "stages/camera.h"
#include "stages/shade.h"

#define MOST_SIGHT_BOUNCES 4
#define CLEAR_ROUGHNESS 0.1f
#define BACKGROUND_DISTANCE 1e15f

typedef struct {
    float3 color;        ///< albedo plus emission; a sample is divided by it, so that the filter leaves textures alone
    float distance;      ///< along the camera ray, to where the surface appears
    float3 face_normal;  ///< as it appears there
    float3 normal;
    uint kind;
    float steadiness;  ///< the angle through which the view can turn before the surface looks different
} Sight;

/// The share of light that a dielectric's top reflects, roughly.
INLINE float gloss_of(const Appearance* look, float cosine) {
    return fmax(look->specular.w, look->coat) * mix(0.04f, 1.0f, schlick_rise(cosine) * square(1 - look->roughness));
}

/// False unless the surface is a mirror or clear.
INLINE bool look_beyond(const Appearance* look, float3 normal, bool from_front, float3* direction) {
    const bool is_mirror = look->metallic > 0.7f, is_clear = (1 - look->metallic) * look->transmission > 0.7f;
    if (look->roughness > CLEAR_ROUGHNESS || !(is_mirror || is_clear)) return false;
    const float3 wo = -*direction;
    const float ior = fmax(look->ior, LEAST_IOR), eta = !look->solid ? 1 : from_front ? ior : 1 / ior;
    const bool reflects = is_mirror || refracted_cosine_squared(dot(wo, normal), eta) <= 0;
    *direction = unit(reflects ? reflect(wo, normal) : refract(wo, normal, eta));
    return true;
}

INLINE Sight sight_along(const Scene* scene, const View* view, const Start* start, uint cone) {
    Sight sight = {.color = (float3)(1), .distance = 0, .kind = 0, .steadiness = INFINITY};
    Frame mirrored = {(float3)(1, 0, 0), (float3)(0, 1, 0), (float3)(0, 0, 1)};
    bool is_flat = true;  // all that it has passed, so that what lies beyond has a place where it appears
    Ray ray = start->ray;
    Hit hit = start->hit;
    for (uint bounce = 0; hit.slot != NONE; ++bounce) {
        const Surface surface = surface_at(scene, hit);
        __global const Material* material = scene->materials + material_index(surface.triangle);
        const Attributes attributes = attributes_at(scene, surface.triangle, surface.weights);
        const float distance = fast_length(surface.position - ray.origin), width = cone_width(cone, distance);
        const uint noise = bounce_noise(start->sampler, bounce);
        const Appearance look = appearance_at(scene, &surface, material, &attributes, footprint_of(width, noise));
        const bool from_front = dot(ray.direction, surface.normal) < 0;
        const float3 side = from_front ? surface.normal : -surface.normal;
        const float3 normal = bend_normal(from_front ? look.normal : -look.normal, side, -ray.direction);
        if (is_flat) sight.distance += distance;
        if (is_flat) sight.face_normal = to_world(mirrored, side);
        sight.normal = to_world(mirrored, normal);

        const bool emits = HAS_EMITTERS && material->flags & MATERIAL_EMITS;
        const bool unlit = HAS_UNLIT && material->flags & MATERIAL_UNLIT;
        if (!HAS_SPECULAR || IS_PREVIEW || emits || unlit || bounce == min(view->bounces, (uint)MOST_SIGHT_BOUNCES) ||
            !look_beyond(&look, normal, from_front, &ray.direction)) {
            const float gloss = IS_PREVIEW || unlit ? 0 : gloss_of(&look, -dot(ray.direction, normal));
            const float3 albedo = mix(look.base_color, 1.0f, gloss) + 0.1f * look.sheen.xyz;
            const float glossy =
                mix(gloss / fmax(luminance(albedo), 1e-3f), 1.0f, fmax(look.metallic, look.transmission));
            sight.color *= albedo + (emits ? emission_at(scene, &surface, material, &attributes, side) : (float3)(0));
            sight.kind =
                hash2(sight.kind, emits || unlit ? 16 + material_index(surface.triangle) : look.metallic > 0.5f);
            sight.steadiness = fmin(sight.steadiness, (square(look.roughness) + 0.01f) / fmax(glossy, 1e-3f));
            return sight;
        }

        const bool reflects = dot(ray.direction, side) > 0;
        if (reflects) {
            const float3 axis = to_world(mirrored, side);
            mirrored.x -= 2 * side.x * axis;
            mirrored.y -= 2 * side.y * axis;
            mirrored.z -= 2 * side.z * axis;
        }
        is_flat = is_flat && dot(normal, side) > 0.99999f;
        if (!is_flat) sight.steadiness = 0.03f;
        sight.color *= look.base_color;
        sight.kind = hash2(sight.kind, 8 + reflects);
        cone = pack_cone(width, cone_spread(cone));
        ray = make_ray(lifted(&surface, reflects ? side : -side), ray.direction, FAR_AWAY, hash2(noise, 1));
        hit = trace_ray(scene, ray, BOUNCE_QUERY).hit;
    }
    const Path in_sight = {.pdf = STILL_IN_SIGHT};
    sight.color *= background_light(scene, view, &in_sight, ray.direction);
    sight.normal = -start->ray.direction;
    if (is_flat) sight.distance = BACKGROUND_DISTANCE;
    if (is_flat) sight.face_normal = sight.normal;
    return sight;
}

#pragma once

// Finds the surface whose features guide the denoiser for one camera sample.
//
// For most samples that is the first hit. A mirror or clear glass has no features of its own, and the edges that must
// stay sharp are those of what it shows. So the ray is followed on through such surfaces to the first rough one. While
// every surface on the way is flat, the result is unfolded to the virtual image: the position along the camera ray
// where the surface appears to be, with its normals mirrored to match. That image moves on the screen as a real surface
// would.

#include "integrators/direct_light.h"
#include "traversal/traversal.h"

#define MAX_SPECULAR_DEPTH 4u

/// A surface that is rougher than this is not looked through.
#define MAX_SPECULAR_ROUGHNESS 0.1f

#define BACKGROUND_DISTANCE 1e15f

typedef struct {
    float3 color;             ///< the albedo; the sample is divided by it, so that textures are not blurred
    float3 emission;          ///< of the surface or the background; both are tinted by the way there
    float distance;           ///< along the camera ray, to where the surface appears
    float3 geometric_normal;  ///< both normals are as they appear there
    float3 shading_normal;
    uint kind;           ///< a hash of the type of surface and of the way to it; different kinds share no light
    float stable_angle;  ///< the angle through which the view can turn before the surface looks different
    float gloss;         ///< from 0 for a diffuse surface to 1 for a mirror, and 1 less if it is seen indirectly
} VisibleSurface;

/// Estimates the fraction of the light that a dielectric reflects specularly.
INLINE float specular_fraction(const MaterialValues* values, float cosine) {
    return fmax(values->specular.w, values->coat) *
           mix(0.04f, 1.0f, schlick_weight(cosine) * square(1 - values->roughness));
}

/// If the surface is a mirror or clear glass, reflects or refracts `*direction` and returns true.
INLINE bool follow_specular(const MaterialValues* values, float3 normal, bool from_front, float3* direction) {
    const bool is_mirror = values->metallic > 0.7f,
               is_clear = (1 - values->metallic) * values->transmission > 0.7f && values->ior > 0;
    if (values->roughness > MAX_SPECULAR_ROUGHNESS || !(is_mirror || is_clear)) return false;
    const float3 wo = -*direction;
    const float eta = !values->solid ? 1 : from_front ? values->ior : 1 / values->ior;
    const bool reflects = is_mirror || refracted_cosine_squared(dot(wo, normal), eta) <= 0;
    *direction = unit(reflects ? reflect(wo, normal) : refract(wo, normal, eta));
    return true;
}

/// Adds the features of the surface at which the search ends.
INLINE void add_last_surface(const Scene* scene, const SurfaceInteraction* surface, const MaterialValues* values,
                             float cosine, VisibleSurface* visible) {
    const bool emits = is_emitter(surface), unlit = is_unlit(surface);
    const float specular = IS_PREVIEW || unlit ? 0 : specular_fraction(values, cosine);
    float3 color = values->base_color;
    if (HAS_DIFFUSE_TRANSMISSION) color = mix(color, values->diffuse_transmission.xyz, values->diffuse_transmission.w);
    const float3 albedo = mix(color, 1.0f, specular) + 0.1f * values->sheen.xyz;
    const float view_dependence =
        mix(specular / fmax(luminance(albedo), 1e-3f), 1.0f, fmax(values->metallic, values->transmission));
    visible->emission = visible->color * (unlit   ? values->base_color
                                          : emits ? emitted_radiance(scene, surface)
                                                  : (float3)(0));
    visible->color *= unlit ? (float3)(0) : albedo;
    visible->gloss += fmin(view_dependence, 1.0f) * (1 - values->roughness);
    visible->kind =
        hash2(visible->kind, emits || unlit ? 16 + surface->point.triangle.material : values->metallic > 0.5f);
    visible->stable_angle =
        fmin(visible->stable_angle, (square(values->roughness) + 0.01f) / fmax(view_dependence, 1e-3f));
}

INLINE VisibleSurface follow_to_rough_surface(const Scene* scene, const View* view, Sampler sampler, Path path, Ray ray,
                                              Hit hit) {
    VisibleSurface visible = {.color = (float3)(1), .distance = 0, .kind = 0, .stable_angle = INFINITY, .gloss = 0};
    const float3 to_camera = -ray.direction;
    Frame unfolding = {(float3)(1, 0, 0), (float3)(0, 1, 0), (float3)(0, 0, 1)};
    bool is_flat = true;     // whether every surface so far was flat, so that a virtual image exists
    bool is_dimmed = false;  // whether the way so far may pass much less light than its base colours say
    const Guide no_guide = {.cells = 0};
    while (!is_miss(hit)) {
        SurfaceInteraction surface = interaction_at(scene, ray, hit);
        MaterialValues values = material_values(scene, &surface, &path, sampler, hit.distance);
        prepare_scattering(scene, &path, hit, &surface, &values);
        const float3 side = surface.side;
        const bool from_front = is_front(&surface);
        const float3 normal = bend_normal(from_front ? values.normal : -values.normal, side, surface.wo);
        if (is_flat) visible.distance += hit.distance;
        if (is_flat) visible.geometric_normal = to_world(unfolding, side);
        visible.shading_normal = to_world(unfolding, normal);

        if (!HAS_SPECULAR || IS_PREVIEW || is_emitter(&surface) || is_unlit(&surface) ||
            path.depth == min(view->max_depth, MAX_SPECULAR_DEPTH) ||
            !follow_specular(&values, normal, from_front, &ray.direction)) {
            add_last_surface(scene, &surface, &values, dot(surface.wo, normal), &visible);
            if (path.depth == 0 && !view->transparent_background && is_shadow_catcher(scene, hit))
                visible.color = environment_light(scene, &no_guide, view, &path, ray.direction);
            return visible;
        }

        const bool reflects = dot(ray.direction, side) > 0;
        path.pdf = pdf_after_delta(&path, !reflects);
        if (reflects) {
            const float3 axis = to_world(unfolding, side);
            unfolding.x -= 2 * side.x * axis;
            unfolding.y -= 2 * side.y * axis;
            unfolding.z -= 2 * side.z * axis;
        } else {
            path.media = surface.far_media;
        }
        is_flat = is_flat && dot(normal, side) > 0.99999f;
        is_dimmed |= (!reflects && (values.solid || !is_flat)) || values.iridescence > 0 ||
                     (HAS_OTHER_MODELS && values.flags & MATERIAL_CONDUCTOR);
        if (!is_flat) visible.stable_angle = 0.03f;
        visible.color *= values.base_color;
        visible.gloss = -1;
        visible.kind = hash2(visible.kind, 8 + reflects);
        ray = make_ray(offset_origin(&surface.point, reflects ? side : -side), ray.direction, FAR_AWAY,
                       hash2(path_bits(&path, sampler), 1));
        advance_path(&path, cone_width(path.cone, hit.distance), 0);
        // These rays are nearly as coherent as those of the camera.
        hit = trace_ray(scene, ray, CAMERA_QUERY).hit;
    }
    const bool is_left_out = view->transparent_glass && path.pdf == SEES_BACKDROP;
    visible.emission =
        is_left_out ? (float3)(0) : visible.color * environment_light(scene, &no_guide, view, &path, ray.direction);
    // Subtracting too bright a background would leave negative light, which the network cannot filter. So behind such
    // surfaces, only its hue is kept.
    is_dimmed &= max3(visible.emission) > 0;
    visible.color = is_dimmed ? visible.emission * (max3(visible.color) / max3(visible.emission)) : (float3)(0);
    if (is_dimmed) visible.emission = 0;
    if (!is_dimmed) visible.shading_normal = to_camera;
    if (is_flat) visible.distance = BACKGROUND_DISTANCE;
    if (is_flat) visible.geometric_normal = to_camera;
    return visible;
}

/// Where a medium hides a part of that surface, the features fade into those of a white one that faces the camera. Only
/// some of the samples get through, so what the surface emits is noisy, and is filtered with the rest of the light.
INLINE VisibleSurface find_visible_surface(const Scene* scene, const View* view, Sampler sampler, Path path, Ray ray,
                                           Hit hit) {
    if (!HAS_MEDIA || IS_PREVIEW) return follow_to_rough_surface(scene, view, sampler, path, ray, hit);
    const Flight flight = fly_towards(scene, sampler, &path, ray, hit, FOR_FEATURES);
    path.media = flight.media;
    VisibleSurface visible = follow_to_rough_surface(scene, view, sampler, path, ray, hit);
    const float clear = mean3(flight.weight);
    if (clear > 0.999f && !flight.meets_grid) return visible;
    const bool is_lit_by_itself = is_miss(hit) || max3(visible.emission) > 0;
    visible.color = mix((float3)(1), is_lit_by_itself ? (float3)(1) : visible.color, flight.weight);
    visible.emission = 0;
    visible.gloss *= clear;
    visible.shading_normal = unit_or(mix(-ray.direction, visible.shading_normal, clear), -ray.direction);
    if (flight.distance < (is_miss(hit) ? FAR_AWAY : hit.distance)) {
        visible.distance = flight.distance;
        visible.geometric_normal = -ray.direction;
        visible.kind = 2;
    }
    return visible;
}

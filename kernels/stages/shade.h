#pragma once

// The stage between two rays of a path, for every integrator and both pipelines.

#include "stages/scatter.h"

/// What the preview makes of any material.
INLINE Appearance matte(Appearance look) {
    const Appearance plain = {.base_color = look.base_color, .normal = look.normal, .coat_normal = look.normal};
    return plain;
}

INLINE float3 layer_value(uint layer, const Appearance* look, float3 side, float distance) {
    if (layer == LAYER_ALBEDO) return look->base_color;
    if (layer == LAYER_NORMAL) return dot(look->normal, side) < 0 ? -look->normal : look->normal;
    return layer == LAYER_DEPTH ? distance : 0;
}

INLINE uint bounce_noise(Sampler sampler, uint bounce) {
    return sample_bits(sampler, CAMERA_DIMENSIONS + bounce * BOUNCE_DIMENSIONS + DIMENSION_NOISE);
}

/// For appearance_at.
INLINE float footprint_of(float width, uint noise) {
    return native_log2(width + 1e-30f) + to_fraction(noise);
}

/// `bounce` counts the scattering events before this hit.
INLINE Outcome shade(const Scene* scene, const View* view, Sampler sampler, uint bounce, Path path, Ray ray, Hit hit) {
    Outcome outcome = {.light = (float3)(0), .shadowed_light = (float3)(0), .goes_on = false, .path = path};
    if (hit.slot == NONE) {
        if (!SHOWS_LAYERS && !(bounce == 0 && view->transparent_background)) {
            outcome.light = path.throughput * background_light(scene, view, &path, ray.direction);
        }
        return outcome;
    }

    Meeting at;
    at.surface = surface_at(scene, hit);
    at.side = dot(ray.direction, at.surface.normal) > 0 ? -at.surface.normal : at.surface.normal;
    __global const Material* material = scene->materials + material_index(at.surface.triangle);
    const Attributes attributes = attributes_at(scene, at.surface.triangle, at.surface.weights);
    const float distance = fast_length(at.surface.position - ray.origin);
    outcome.path.throughput *= transmittance(scene, path.medium, distance);
    if (HAS_EMITTERS && !SHOWS_LAYERS && material->flags & MATERIAL_EMITS) {
        outcome.light = outcome.path.throughput *
                        emitter_light(scene, view, &path, ray, hit.slot, &at.surface, material, &attributes);
    }
    const bool unlit = HAS_UNLIT && material->flags & MATERIAL_UNLIT;
    if (!SHOWS_LAYERS && bounce == view->bounces && !unlit) return outcome;

    const uint first_dimension = CAMERA_DIMENSIONS + bounce * BOUNCE_DIMENSIONS;
    const uint noise = bounce_noise(sampler, bounce);
    const float width = cone_width(path.cone, distance);
    Appearance look = appearance_at(scene, &at.surface, material, &attributes, footprint_of(width, noise));
    if (SHOWS_LAYERS || unlit) {
        if (SHOWS_LAYERS) outcome.light = layer_value(view->layer, &look, at.side, distance);
        if (!SHOWS_LAYERS && path.pdf == STILL_IN_SIGHT) outcome.light = outcome.path.throughput * look.base_color;
        return outcome;
    }
    if (IS_PREVIEW) look = matte(look);

    at.bsdf = make_bsdf(scene->albedo_tables, &look, at.surface.normal, -ray.direction);
    at.receives = transmits(&at.bsdf) ? NO_DIRECTION : pack_direction(at.side);
    const float2 choices = sample_2d(sampler, first_dimension + DIMENSION_CHOICES);
    if (has_rough_lobe(&at.bsdf)) {
        ask_light(scene, view, &at, choices.x, sample_2d(sampler, first_dimension + DIMENSION_LIGHT), hash2(noise, 0),
                  !IS_PREVIEW, &outcome);
    }
    if (IS_PREVIEW) {
        if (!has_map(scene)) outcome.light += look.base_color * scene->lighting.environment.xyz;
        return outcome;
    }
    go_on(scene, &at, width, choices.y, sample_2d(sampler, first_dimension + DIMENSION_BSDF), hash2(noise, 1),
          &outcome);
    if (outcome.goes_on && bounce >= CERTAIN_BOUNCES) play_roulette(scene, to_fraction(hash2(noise, 2)), &outcome);
    return outcome;
}

INLINE bool has_shadow_ray(const Outcome* outcome) {
    return max3(outcome->shadowed_light) > 0;
}

#pragma once

// What a path does at a surface: it asks one light, and it goes on in one direction.

#include "math/random.h"
#include "shading/bsdf.h"
#include "stages/emission.h"

/// Russian roulette spares this many bounces.
#define CERTAIN_BOUNCES 3

/// The outcome of a hit. The path's throughput is in both kinds of light.
typedef struct {
    float3 light;           ///< to add now
    float3 shadowed_light;  ///< to add if nothing blocks shadow_ray; 0 if there is no such ray
    Ray shadow_ray;
    bool goes_on;
    Ray next_ray;
    Path path;
} Outcome;

/// A surface as one path meets it.
typedef struct {
    Surface surface;
    float3 side;    ///< the triangle's normal towards the viewer
    uint receives;  ///< the Receiver's normal
    Bsdf bsdf;
} Meeting;

INLINE float3 transmittance(const Scene* scene, uint medium, float distance) {
    return HAS_GLASS && medium != NONE ? native_exp(-distance * scene->materials[medium].absorption.xyz) : (float3)(1);
}

/// Solids do not nest: leaving one leads into air.
INLINE uint medium_after(const Scene* scene, const Meeting* at, uint medium, bool through) {
    const uint material = material_index(at->surface.triangle);
    if (!HAS_GLASS || !through || !(scene->materials[material].flags & MATERIAL_SOLID)) return medium;
    return dot(at->side, at->surface.normal) > 0 ? material : NONE;
}

/// Without `competes`, no BSDF sample follows that could find the same light.
INLINE void ask_light(const Scene* scene, const View* view, const Meeting* at, float u_light, float2 u, uint seed,
                      bool competes, Outcome* outcome) {
    const LightSample light = sample_light(scene, make_receiver(at->surface.position, at->receives), u_light, u);
    if (!(max3(light.weight) > 0)) return;

    const Bounce bounce = {light.direction, dot(light.direction, at->side) < 0, NO_LOBE};
    const Response response = evaluate_bsdf(&at->bsdf, bounce);
    const float3 origin = lifted(&at->surface, bounce.through ? -at->side : at->side);
    outcome->shadowed_light = outcome->path.throughput * light.weight * response.value *
                              (competes ? weight_of_sampled_light(view, light.pdf, response.pdf) : 1);
    outcome->shadow_ray = make_ray(origin, light.direction, FAR_AWAY, seed);
    if (!light.is_distant) {
        outcome->shadow_ray = make_ray(origin, light.target - origin, 1, seed);
        outcome->shadowed_light *= transmittance(scene, medium_after(scene, at, outcome->path.medium, bounce.through),
                                                 fast_length(light.target - origin));
    }
}

INLINE void go_on(const Scene* scene, const Meeting* at, float width, float u_lobe, float2 u, uint seed,
                  Outcome* outcome) {
    Bounce bounce;
    if (!sample_bsdf(&at->bsdf, u_lobe, u, &bounce)) return;
    const Response response = evaluate_bsdf(&at->bsdf, bounce);
    if (!(response.pdf > 0)) return;

    Path* path = &outcome->path;
    const bool sharp = bounce.sharp_lobe != NO_LOBE;
    // A rough bounce widens the cone by a part of the angle that one sample stands for.
    path->cone = pack_cone(width, cone_spread(path->cone) + (sharp ? 0 : fmin(0.03f * rsqrt(response.pdf), 0.06f)));
    path->throughput *= response.value / response.pdf;
    path->pdf = sharp ? fmin(path->pdf, AFTER_SHARP_BOUNCE) : response.pdf;
    path->normal = at->receives;
    path->medium = medium_after(scene, at, path->medium, bounce.through);
    const float3 side = bounce.through ? -at->side : at->side;
    // Light sampling never looks into the surface, so it has no share in such a ray.
    if (dot(bounce.direction, side) <= 0) path->pdf = fmin(path->pdf, AFTER_SHARP_BOUNCE);
    outcome->next_ray = make_ray(lifted(&at->surface, side), bounce.direction, FAR_AWAY, seed);
    outcome->goes_on = max3(path->throughput) > 0;
}

INLINE void play_roulette(const Scene* scene, float u, Outcome* outcome) {
    Path* path = &outcome->path;
    // Inside glass the throughput is lower by the index squared, which leaving gives back.
    const float inside = HAS_GLASS && path->medium != NONE ? square(fmax(scene->materials[path->medium].ior, 1.0f)) : 1;
    const float chance = fmin(max3(path->throughput) * inside, 1.0f);
    outcome->goes_on = u < chance;
    path->throughput /= chance;
}

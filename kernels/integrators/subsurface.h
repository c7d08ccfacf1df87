#pragma once

// Subsurface scattering by a random walk (Chiang et al. 2016, "Practical and controllable subsurface scattering").
//
// Light enters the surface diffusely, scatters evenly until it meets the back of a material that has subsurface
// scattering, and leaves diffusely there. The whole walk takes the place of one diffuse bounce. It is sampled for one
// colour channel, and weighted by the balance heuristic over the three.

#include "integrators/interaction.h"
#include "shading/bsdf.h"
#if HAS_SUBSURFACE
#include "traversal/traversal.h"
#endif

#define MAX_WALK_STEPS 512

/// The single-scattering albedo with which a deep medium reflects this much of diffuse light. It inverts van de Hulst's
/// formula, reflectance = (1 - s) (1 - 0.139 s) / (1 + 1.17 s), in which s is the root of 1 - albedo.
INLINE float3 albedo_for_reflectance(float3 reflectance) {
    const float3 b = 1.139f + 1.17f * reflectance, c = 1 - reflectance;
    const float3 s = 2 * c / (b + sqrt(b * b - 4 * 0.139f * c));
    return 1 - s * s;
}

/// Moves `*surface` to where the walk leaves, and returns the throughput there.
INLINE float3 walk_below(const Scene* scene, SurfaceInteraction* surface, float3 color, float3 radius,
                         float3 throughput, uint random) {
#if HAS_SUBSURFACE
    const float3 albedo = albedo_for_reflectance(color), extinction = 1 / radius;
    const float3 probabilities = channel_probabilities(throughput * color);
    const float sampled_extinction = dot(choose_channel(probabilities, next_float(&random)), extinction);
    const float dim = 0.1f * max3(throughput);
    const float2 u = (float2)(next_float(&random), next_float(&random));
    Ray ray = make_ray(offset_origin(&surface->point, -surface->side),
                       to_world(frame_around(-surface->side), sample_cosine_hemisphere(u)), 0, next_bits(&random));
    float3 relative_pdfs = 1;
#pragma unroll 1
    for (uint steps = 0; steps < MAX_WALK_STEPS; ++steps) {
        ray.t_max = sample_exponential(next_float(&random), sampled_extinction);
        const Hit hit = trace_ray(scene, ray, EXIT_QUERY).hit;
        const float3 pdfs = (is_miss(hit) ? extinction : (float3)(1)) * native_exp(-hit.distance * extinction);
        const float3 factor = pdfs / dot(probabilities, relative_pdfs * pdfs);
        relative_pdfs *= factor;
        throughput *= factor;
        if (!is_miss(hit)) {
            *surface = interaction_at(scene, ray, hit);
            surface->wo = surface->side = surface->point.normal;
            return throughput;
        }
        throughput *= albedo;
        if (max3(throughput) < dim) {
            if (next_float(&random) >= 0.5f) return 0;
            throughput *= 2;
        }
        ray.origin += ray.t_max * ray.direction;
        ray.direction = sample_uniform_cap((float2)(next_float(&random), next_float(&random)), 2);
    }
    // So long a walk has gone deep into a body that is far larger than its steps. It leaves where it entered, with the
    // share that diffusion brings back from that depth.
    return throughput * native_exp(-sqrt(MAX_WALK_STEPS * (1 - albedo)));
#else
    return 0;
#endif
}

/// Chooses between the light that the surface scatters and that which goes below it. In the second case, the surface
/// and the BSDF become those where the light comes out.
INLINE void choose_subsurface(const Scene* scene, const MaterialValues* values, uint random, Path* path,
                              SurfaceInteraction* surface, Bsdf* bsdf) {
    const float below = bsdf->subsurface * max3(values->base_color);
    if (!(max3(path->throughput * values->base_color) * below > 0)) return;
    // Highlights would be noisy if they got only their share of the samples.
    const float probability = bsdf->albedo > 0 ? fmin(below / (below + bsdf->albedo), 0.75f) : 1;
    if (next_float(&random) >= probability) {
        path->throughput /= 1 - probability;
        return;
    }
    // An open mesh can be seen from inside, where it is simply diffuse.
    const float3 entering = path->throughput * (bsdf->subsurface / probability);
    path->throughput = is_front(surface) ? walk_below(scene, surface, values->base_color,
                                                      unpack3(values->material->subsurface_radius), entering, random)
                                         : entering * values->base_color;
    float2 bulge;
    const float3 normal = interpolated_normal(scene, &surface->point, &bulge);
    *bsdf = white_bsdf(is_front(surface) ? normal : -normal);
    surface->bulge = is_front(surface) ? bulge.x : bulge.y;
    surface->far_media = path->media;
}

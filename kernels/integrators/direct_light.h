#pragma once

// The two ways in which a path finds light: by sampling a light from a surface (next-event estimation), and by hitting
// an emitter or the environment with a ray that was sampled from the BSDF. Multiple importance sampling combines them
// with Veach's power heuristic.

#include "guiding/local_guide.h"
#include "integrators/flight.h"
#include "shading/lights.h"
#include "shading/phase.h"

/// A shadow ray, and the radiance that the path gains if nothing blocks it.
typedef struct {
    Ray ray;
    float3 radiance;    ///< includes the path's throughput; 0 if there is no ray to trace
    uint mis;           ///< from pack_mis
    uint cluster;       ///< as in a LightSample
    MediumStack media;  ///< at its origin
} ShadowRay;

/// Each pane costs a ray from the BSDF a bounce, so that ray can pass only `spare_bounces` of them. Behind more panes
/// only the shadow ray finds the light, and its MIS weight must be undone. The count replaces the weight's lowest byte.
INLINE uint pack_mis(float weight, uint spare_bounces) {
    return (as_uint(weight) & ~0xFFu) | spare_bounces;
}

INLINE float mis_weight(uint mis) {
    return as_float(mis & ~0xFFu);
}

INLINE float mis_correction(uint mis, uint panes) {
    return panes > (mis & 0xFF) ? 1 / mis_weight(mis) : 1;
}

INLINE bool needs_tracing(const ShadowRay* shadow) {
    return max3(shadow->radiance) > 0;
}

INLINE float power_heuristic(float used_pdf, float other_pdf) {
    return 1 / (1 + square(other_pdf / used_pdf));
}

INLINE float bsdf_sample_weight(const View* view, float bsdf_pdf, float light_pdf) {
    if (bsdf_pdf <= 0 || light_pdf == 0 || view->sampling == SAMPLING_BSDF) return 1;
    return view->sampling == SAMPLING_LIGHTS ? 0 : power_heuristic(bsdf_pdf, light_pdf);
}

INLINE float light_sample_weight(const View* view, float light_pdf, float bsdf_pdf) {
    if (light_pdf == 0 || view->sampling == SAMPLING_LIGHTS) return 1;
    return view->sampling == SAMPLING_BSDF ? 0 : power_heuristic(light_pdf, bsdf_pdf);
}

/// The normal of a surface's LightSampleContext. It is packed because the path keeps it, in order to compute the same
/// light's pdf at the next hit.
INLINE uint context_normal(const Bsdf* bsdf) {
    const bool has_two_normals = HAS_COAT && bsdf->coat > 0 && dot(bsdf->coat_frame.z, bsdf->frame.z) < 0.9999f;
    return transmits(bsdf) || has_two_normals ? NO_DIRECTION : pack_direction(bsdf->frame.z);
}

INLINE LightSampleContext make_context(const Guide* guide, float3 position, uint normal, uint cell) {
    const LightSampleContext context = {position, normal == NO_DIRECTION ? (float3)(0) : unit(unpack_direction(normal)),
                                        IS_GUIDED && cell != NO_CELL ? guide->cells[cell].cluster_cdf : 0};
    return context;
}

/// The radiance that a ray which leaves the scene adds to its path, with the throughput and the MIS weights.
INLINE float3 environment_light(const Scene* scene, const Guide* guide, const View* view, const Path* path,
                                float3 direction) {
    if (has_backdrop(scene) && path->pdf == SEES_BACKDROP)
        return path->throughput * backdrop_radiance(scene, direction);
    const LightSampleContext context = make_context(guide, (float3)(0), NO_DIRECTION, path->light_cell);
    float3 radiance = scene->lighting.environment.xyz;
    if (has_map(scene)) {
        const float2 uv = map_uv(&scene->lighting, direction);
        const float pdf = path->pdf > 0 ? map_probability(scene, context) * map_pdf(scene, uv, direction) : 0;
        radiance = map_radiance(scene, uv) * bsdf_sample_weight(view, path->pdf, pdf);
    }
    for (uint i = 0; HAS_DISTANT_LIGHTS && i < scene->lighting.distant_count; ++i) {
        const DistantLight light = scene->distant_lights[i];
        if (is_in_disc(light, direction)) {
            radiance += disc_radiance(light) * bsdf_sample_weight(view, path->pdf, disc_pdf(scene, context, light));
        }
    }
    return path->throughput * radiance;
}

/// The same for a ray that hits a surface, which may be an emitter.
INLINE float3 emitter_light(const Scene* scene, const Guide* guide, const View* view, const Path* path, Ray ray,
                            Hit hit, const SurfaceInteraction* surface) {
    if (!is_emitter(surface)) return 0;
    float3 radiance = emitted_radiance(scene, surface);
    if (path->pdf > 0 && max3(radiance) != 0) {
        const float3 origin = HAS_THIN ? ray.origin - path->pane_distance * ray.direction : ray.origin;
        const LightSampleContext context = make_context(guide, origin, path->normal, path->light_cell);
        const float pdf = emitter_pdf(scene, context, hit.triangle, &surface->point, ray.direction);
        radiance *= bsdf_sample_weight(view, path->pdf, pdf);
    }
    return path->throughput * radiance;
}

/// Returns false only if the ray can hit no emitter, no volume and no light from far away.
INLINE bool can_reach_light(const Scene* scene, Ray ray) {
    const Lighting* lighting = &scene->lighting;
    if (HAS_GRIDS && scene->volume_count > 0) return true;
    if (max3(lighting->environment.xyz) > 0 || (HAS_DISTANT_LIGHTS && lighting->distant_count > 0)) return true;
    const float2 inside =
        clip_to_box(ray.origin, native_recip(ray.direction), lighting->emitters_low.xyz, lighting->emitters_high.xyz);
    // The factor is far more than the rounding errors of the distances.
    return HAS_EMITTERS && fmax(inside.x, 0.0f) <= 1.001f * inside.y;
}

/// `f` is what the surface or the medium scatters from the light's direction. In a scene with scattering media, the
/// radiance does not include their transmittance yet.
INLINE void make_shadow_ray(const Scene* scene, const View* view, const Path* path, Sampler sampler, float3 origin,
                            MediumStack media, LightSample light, BsdfValue f, bool uses_mis, ShadowRay* shadow) {
    const uint seed = hash2(path_bits(path, sampler), 0);
    const float weight = uses_mis ? light_sample_weight(view, light.pdf, f.pdf) : 1;
    shadow->radiance = path->throughput * light.weight * f.value * weight;
    shadow->cluster = light.cluster;
    shadow->media = media;
    shadow->mis = pack_mis(weight, view->max_depth - path->depth - 1);
    shadow->ray = make_ray(origin, light.direction, FAR_AWAY, seed);
    if (!light.is_distant) {
        shadow->ray = make_ray(origin, light.target - origin, 1, seed);
        if (!HAS_MEDIA) shadow->radiance *= transmittance(scene, media, fast_length(light.target - origin));
    }
}

/// Next-event estimation: samples one point of one light, and fills `*shadow` if that can add anything. `uses_mis` is
/// false if no BSDF sample follows that could find the same light.
INLINE void sample_direct_light(const Scene* scene, const Guide* guide, const View* view, const Path* path,
                                Sampler sampler, const SurfaceInteraction* surface, const Bsdf* bsdf,
                                const LocalGuide* local_guide, float u_light, bool uses_mis, ShadowRay* shadow) {
    if (!has_non_delta_lobe(bsdf)) return;
    const LightSampleContext context =
        make_context(guide, surface->point.position, context_normal(bsdf), light_cell(local_guide));
    const LightSample light =
        sample_light(scene, context, u_light, sample_2d(sampler, path->dimension + DIMENSION_LIGHT));
    if (!(max3(light.weight) > 0)) return;

    const BsdfDirection direction = {light.direction, dot(light.direction, surface->side) < 0 && surface->bulge == 0,
                                     NO_LOBE};
    const BsdfValue f = eval_guided(bsdf, local_guide, direction);
    make_shadow_ray(scene, view, path, sampler, ray_origin(surface, light.direction, direction.is_transmission),
                    direction.is_transmission ? surface->far_media : path->media, light, f, uses_mis, shadow);
}

/// The same from a point in a medium, where the path arrives in this direction.
INLINE void sample_light_in_medium(const Scene* scene, const View* view, const Path* path, Sampler sampler,
                                   float3 point, float3 direction, float asymmetry, ShadowRay* shadow) {
    const LightSampleContext context = {point, (float3)(0), 0};
    const LightSample light = sample_light(scene, context, sample_2d(sampler, path->dimension + DIMENSION_CHOICES).x,
                                           sample_2d(sampler, path->dimension + DIMENSION_LIGHT));
    if (!(max3(light.weight) > 0)) return;
    const float phase = eval_phase(asymmetry, direction, light.direction);
    make_shadow_ray(scene, view, path, sampler, point, path->media, light, (BsdfValue){(float3)(phase), phase}, true,
                    shadow);
}

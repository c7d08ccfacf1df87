#pragma once

// The integrators. Each is a function that shades one hit of a path and gives the rays to trace next. The wavefront and
// the megakernel can both call it, because it traces only the rays that are no bounces: the steps of a subsurface walk,
// and the search for the boundaries of media.

#include "integrators/direct_light.h"
#include "integrators/subsurface.h"

/// The kernel that trains the guide sets this to 1. Its paths trace all their shadow rays, to learn what is visible.
#ifndef IS_TRAINING
#define IS_TRAINING 0
#endif

/// Russian roulette starts after this many scattering events.
#define ROULETTE_DEPTH 3

/// Functions fill this record in place. If they returned it, NVIDIA's compiler would keep it in memory instead of in
/// registers, which makes shading up to twice as slow.
typedef struct {
    float3 radiance;  ///< to add to the path's sample now; it includes the throughput
    ShadowRay shadow;
    bool continues;  ///< whether there is a next ray
    Ray next_ray;
    float reflectance;  ///< from metered_reflectance
    float alpha;        ///< below 1 if the path has seen a transparent background through glass
    bool is_in_medium;  ///< whether a medium scattered the ray before it got to its hit

    // Only training paths read the rest. The compiler removes it from the other kernels.
    LocalGuide guide;
    float3 white;         ///< what the path would gain from a light in which a white surface has the radiance 1
    float3 diffuse;       ///< the part of that which is due to the diffuse lobe
    bool scatters;        ///< whether it sampled a next direction, even if that turned out to be of no use
    float cosine;         ///< of that direction
    float pdf;            ///< of that direction, or 0 if it is of no use or from a delta lobe
    float diffuse_share;  ///< of the BSDF's value in that direction
    float cache_weight;   ///< or 0 if the path could not have ended in the cache here
} ShadeResult;

/// Makes the result that of a path which ends and adds nothing.
INLINE void clear_result(ShadeResult* result) {
    result->radiance = 0;
    result->shadow.radiance = 0;
    result->continues = result->is_in_medium = false;
    result->reflectance = result->alpha = 1;
    clear_local_guide(&result->guide);
    result->scatters = false;
    result->pdf = result->diffuse_share = result->cache_weight = 0;
}

/// The w of the sample of a path whose camera ray had this hit and this result.
INLINE float first_sample_w(const View* view, Hit hit, const ShadeResult* result) {
    return HAS_MEDIA && result->is_in_medium ? 1 : sample_w(view, hit, result->reflectance);
}

/// The luminance that the surface would have in a light in which white has the luminance 1. Dividing a pixel by it
/// leaves the light. Emission counts as paint as far as a display can show it, so only a brighter lamp lowers the
/// exposure.
INLINE float metered_reflectance(const MaterialValues* values, float3 emitted) {
    return luminance(values->base_color) + 0.04f * values->specular.w + fmin(luminance(emitted), 1.0f);
}

/// Samples the BSDF for the path's next ray, and updates the path. Returns false if the path ends.
INLINE bool scatter(const SurfaceInteraction* surface, const Bsdf* bsdf, Sampler sampler, float u_lobe, float distance,
                    Path* path, ShadeResult* result) {
    BsdfDirection direction;
    const float2 u = sample_2d(sampler, path->dimension + DIMENSION_BSDF);
    result->scatters = true;
    if (!sample_guided(bsdf, &result->guide, u_lobe, u, &direction)) return false;
    const BsdfValue f = eval_guided(bsdf, &result->guide, direction);
    if (!(f.pdf > 0)) return false;

    const float3 side = direction.is_transmission ? -surface->side : surface->side;
    result->next_ray = make_ray(ray_origin(surface, direction.wi, direction.is_transmission), direction.wi, FAR_AWAY,
                                hash2(path_bits(path, sampler), 1));
    const bool is_delta = direction.delta_lobe != NO_LOBE;
    if (!is_delta && !direction.is_transmission && max3(f.value) > 0) {
        result->cosine = fmax(dot(direction.wi, bsdf->frame.z), 0.0f);
        result->pdf = f.pdf;
        result->diffuse_share = mean3(bsdf->diffuse) * (result->cosine / PI) / mean3(f.value);
    }
    path->throughput *= f.value / f.pdf;
    if (direction.delta_lobe == LOBE_THIN && is_pane(surface)) {
        path->pane_distance += distance;
    } else {
        // Light sampling never sends a ray into a flat surface, so it cannot find the light that such a ray finds.
        const bool goes_into_surface = dot(direction.wi, side) <= 0 && surface->bulge == 0;
        path->pdf = is_delta            ? pdf_after_delta(path, direction.is_transmission)
                    : goes_into_surface ? AFTER_DELTA_BOUNCE
                                        : f.pdf;
        path->normal = context_normal(bsdf);
        path->light_cell = light_cell(&result->guide);
        path->pane_distance = 0;
    }
    if (direction.is_transmission) path->media = surface->far_media;
    // A rough bounce widens the cone by a part of the angle that one sample covers, which is about 1 / sqrt(pdf).
    advance_path(path, cone_width(path->cone, distance), is_delta ? 0 : fmin(0.03f * rsqrt(f.pdf), 0.06f));
    return max3(path->throughput) > 0;
}

/// Russian roulette: a ray is traced only with some probability, and is made brighter to make up for that.
INLINE bool survives(float probability, float u, float3* weight) {
    *weight = u < probability ? *weight / probability : (float3)(0);
    return u < probability;
}

/// Where the guide cannot say what a path will find, the path's throughput decides.
INLINE bool survives_roulette(const Scene* scene, Path* path, float u) {
    // Inside glass the throughput is lower by the square of the index, and it gets that factor back when it leaves.
    const float inside =
        HAS_GLASS && path->media != AIR ? square(scene->media[current_medium(scene, path->media)].ior) : 1;
    // The guide lowers the throughput of the paths that it sends towards bright light, so those are not dim.
    const float allowance = IS_GUIDED && path->pixel_estimate > 0 ? 16 : 1;
    return survives(fmin(max3(path->throughput) * inside * allowance, 1.0f), u, &path->throughput);
}

/// Glass with dispersion bends each wavelength differently, so the path goes on with one colour channel. It has the
/// same wavelength in that channel at all its hits. Returns the factor for the index, by the formula of
/// KHR_materials_dispersion.
INLINE float disperse(__global const Material* material, Sampler sampler, Path* path) {
    const float2 u = sample_2d(sampler, DIMENSION_CAMERA_BITS);
    const float3 probabilities = channel_probabilities(path->throughput), channel = choose_channel(probabilities, u.x);
    path->throughput *= channel / dot(channel, probabilities);
    const float nanometres = dot(channel, (float3)(615, 545, 460)) + 55 * sample_tent(u.y);
    return 1 + (1 - 1 / material->ior) * (material->dispersion / 20) * (523655 / square(nanometres) - 1.5168f);
}

/// Scatters a path at the end of its flight.
INLINE void shade_medium(const Scene* scene, const View* view, Sampler sampler, Path* path, Ray ray,
                         const Flight* flight, ShadeResult* result) {
    result->is_in_medium = true;
    if (path->depth == view->max_depth) return;
    const float3 point = ray.origin + flight->distance * ray.direction;
    sample_light_in_medium(scene, view, path, sampler, point, ray.direction, flight->asymmetry, &result->shadow);
    const uint bits = path_bits(path, sampler);
    const float3 direction =
        sample_phase(flight->asymmetry, ray.direction, sample_2d(sampler, path->dimension + DIMENSION_BSDF));
    result->next_ray = make_ray(point, direction, FAR_AWAY, hash2(bits, 1));
    path->pdf = eval_phase(flight->asymmetry, ray.direction, direction);
    path->normal = NO_DIRECTION;
    path->light_cell = NO_CELL;
    path->pane_distance = 0;
    advance_path(path, cone_width(path->cone, flight->distance), 0.06f);
    result->continues = path->depth <= ROULETTE_DEPTH || survives_roulette(scene, path, to_unit_float(hash2(bits, 2)));
}

/// `--integrator path`: a path tracer with next-event estimation.
INLINE void shade_path(const Scene* scene, const Guide* guide, const View* view, Sampler sampler, Path* path, Ray ray,
                       Hit hit, ShadeResult* result) {
    SurfaceInteraction surface = interaction_at(scene, ray, hit);
    if (!HAS_MEDIA) path->throughput *= transmittance(scene, path->media, hit.distance);
    if (!HAS_SHADOW_CATCHER || path->pdf != AFTER_CATCHER)
        result->radiance = emitter_light(scene, guide, view, path, ray, hit, &surface);
    if (path->depth == view->max_depth && !is_unlit(&surface)) return;

    MaterialValues values = material_values(scene, &surface, path, sampler, hit.distance);
    result->reflectance = metered_reflectance(&values, result->radiance);
    if (is_unlit(&surface)) {
        // An unlit surface shows its colour to the camera and in mirrors, but it does not light the scene.
        if (path->pdf <= ONLY_DELTA_BOUNCES) result->radiance = path->throughput * values.base_color;
        return;
    }

    prepare_scattering(scene, path, hit, &surface, &values);
    if (HAS_DISPERSION && values.solid && values.transmission > 0 && values.material->dispersion > 0)
        values.ior *= disperse(values.material, sampler, path);
    Bsdf bsdf = make_bsdf(scene->albedo_tables, &values, surface.point.normal, surface.wo);
    if (HAS_SUBSURFACE) {
        choose_subsurface(scene, &values, hash2(path_bits(path, sampler), 6), path, &surface, &bsdf);
        if (!(max3(path->throughput) > 0)) return;
    }
    guide_bsdf(guide, &surface, &bsdf, &result->guide);
    estimate_pixel(&result->guide, &bsdf, result->radiance, path);
    result->white = path->throughput * bsdf.albedo;
    result->diffuse = path->throughput * bsdf.diffuse;
    const float2 choices = sample_2d(sampler, path->dimension + DIMENSION_CHOICES);
    ShadowRay* shadow = &result->shadow;
    const bool catches = !IS_TRAINING && path->depth == 0 && is_shadow_catcher(scene, hit);
    if (!catches)
        sample_direct_light(scene, guide, view, path, sampler, &surface, &bsdf, &result->guide, choices.x, true,
                            shadow);
    // Without a guide, only long paths meet the roulette, and stratifying it would not be worth the time.
    const float2 roulettes = IS_GUIDED ? sample_2d(sampler, path->dimension + DIMENSION_BITS)
                                       : (float2)(to_unit_float(hash2(path_bits(path, sampler), 2)));
    if (IS_GUIDED && !IS_TRAINING && needs_tracing(shadow)) {
        survives(shadow_ray_probability(&result->guide, path, shadow->cluster, shadow->radiance), roulettes.y,
                 &shadow->radiance);
    }
    if (may_end_in_cache(&result->guide, path, hit.distance)) {
        result->cache_weight = mean3(cache_weight(&bsdf, path));
        if (!IS_TRAINING && has_cache(guide, &result->guide, path)) {
            result->radiance += cache_weight(&bsdf, path) * result->guide.cell->cache.xyz;
            return;
        }
    }
    const bool has_guided_roulette = has_cell(&result->guide) && path->pixel_estimate > 0;
    if (has_guided_roulette && path->depth > 0) {
        if (!survives(guided_survival(&result->guide, &bsdf, path), roulettes.x, &path->throughput)) return;
    }
    if (!scatter(&surface, &bsdf, sampler, choices.y, hit.distance, path, result)) return;
    if (catches) path->pdf = AFTER_CATCHER;
    // The last ray of a path can only add the light that it hits, or show an unlit surface or the backdrop.
    const bool shows_more = (HAS_UNLIT && path->pdf <= ONLY_DELTA_BOUNCES) ||
                            ((has_backdrop(scene) || view->transparent_glass) && path->pdf == SEES_BACKDROP);
    if (path->depth == view->max_depth && !shows_more && !can_reach_light(scene, result->next_ray)) return;
    result->continues =
        has_guided_roulette || path->depth <= ROULETTE_DEPTH || survives_roulette(scene, path, roulettes.x);
}

/// `--integrator preview`: direct light only, with every material treated as diffuse.
INLINE void shade_preview(const Scene* scene, const Guide* guide, const View* view, Sampler sampler, const Path* path,
                          Ray ray, Hit hit, ShadeResult* result) {
    SurfaceInteraction surface = interaction_at(scene, ray, hit);
    const MaterialValues values = material_values(scene, &surface, path, sampler, hit.distance);
    MaterialValues diffuse = {
        .base_color = values.base_color, .normal = values.normal, .coat_normal = values.normal, .bulge = values.bulge};
    const float3 emitted = emitter_light(scene, guide, view, path, ray, hit, &surface);
    result->radiance = is_unlit(&surface) ? values.base_color : emitted;
    result->reflectance = metered_reflectance(&diffuse, emitted);
    if (view->max_depth == 0 || is_unlit(&surface) || is_shadow_catcher(scene, hit)) return;

    prepare_scattering(scene, path, hit, &surface, &diffuse);
    const Bsdf bsdf = make_bsdf(scene->albedo_tables, &diffuse, surface.point.normal, surface.wo);
    const float u_light = sample_2d(sampler, path->dimension + DIMENSION_CHOICES).x;
    sample_direct_light(scene, guide, view, path, sampler, &surface, &bsdf, &result->guide, u_light, false,
                        &result->shadow);
    // An environment of a single colour is not sampled as a light, so it is added here, without shadows.
    if (!has_map(scene)) result->radiance += values.base_color * scene->lighting.environment.xyz;
}

/// Whether the path looks through glass at what `--transparent-glass` leaves out.
INLINE bool sees_through_glass(const Scene* scene, const View* view, const Path* path, Hit hit) {
    return (HAS_GLASS || HAS_THIN) && view->transparent_glass && path->pdf == SEES_BACKDROP && path->depth > 0 &&
           (is_miss(hit) || is_shadow_catcher(scene, hit));
}

/// One alpha cannot tint what lies behind it. So it stands for the light that passes in every colour, and the rest of
/// the glass's colour comes from the scene's own background.
INLINE float take_clear_part(Path* path) {
    const float clear = fmin(-max3(-path->throughput), 1.0f);
    path->throughput -= clear;
    return clear;
}

/// Shades a hit or a miss with the integrator that the kernel is compiled for, and moves the path on. `*result` must be
/// clear at the start.
INLINE void shade(const Scene* scene, const Guide* guide, const View* view, Sampler sampler, Path* path, Ray ray,
                  Hit hit, ShadeResult* result) {
    const uint depth = path->depth;
    const bool follows_catcher = HAS_SHADOW_CATCHER && path->pdf == AFTER_CATCHER;
    Flight flight = {.emitted = (float3)(0), .scatters = false};
    if (HAS_MEDIA && !IS_PREVIEW) {
        flight = fly_towards(scene, sampler, path, ray, hit, TO_NEXT_EVENT);
        path->throughput = flight.weight;
        path->media = flight.media;
    }
    const bool is_behind_glass = sees_through_glass(scene, view, path, hit);
    if (HAS_MEDIA && !(max3(path->throughput) > 0)) {
        result->is_in_medium = true;
    } else if (flight.scatters) {
        shade_medium(scene, view, sampler, path, ray, &flight, result);
    } else if (is_miss(hit) || is_behind_glass) {
        const bool is_clear = path->depth == 0 && view->transparent_background;
        if (is_behind_glass) result->alpha = 1 - take_clear_part(path);
        if (HAS_MEDIA && is_clear) result->alpha = saturate(1 - mean3(path->throughput));
        result->is_in_medium = HAS_MEDIA && is_clear && result->alpha == 1;
        if (!is_clear && !follows_catcher)
            result->radiance = environment_light(scene, guide, view, path, ray.direction);
    } else if (IS_PREVIEW) {
        shade_preview(scene, guide, view, sampler, path, ray, hit, result);
    } else {
        shade_path(scene, guide, view, sampler, path, ray, hit, result);
    }
    if (HAS_MEDIA && !IS_PREVIEW) {
        ShadowRay* shadow = &result->shadow;
        result->radiance += flight.emitted;
        if (needs_tracing(shadow)) shadow->radiance = attenuated(scene, shadow->ray, shadow->media, shadow->radiance);
    }
    // Light that reaches the first surface directly makes highlights, which must keep their brightness.
    if (IS_GUIDED && !IS_TRAINING && guide->view.is_cache) {
        if (depth > 0) result->shadow.radiance = without_firefly(path, result->shadow.radiance);
        if (depth > 1) result->radiance = without_firefly(path, result->radiance);
    }
}

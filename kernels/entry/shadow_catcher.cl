// Puts the background, darkened by the shadows, where a camera ray has hit a shadow catcher.
//
// The shadow is the ratio of the direct light that the surface reflects to what it would reflect if nothing stood in
// the way (Debevec 1998). Both are estimated from the same few rays (Heitz et al. 2018), so the ratio is exactly 1
// wherever those are all free, and the catcher's edge cannot be seen. The path tracer has already found the light that
// comes by way of other surfaces, which gives the reflections.

#include "integrators/panes.h"
#include "integrators/wave.h"

/// Half of these rays go to the lights, and half are sampled from the BSDF.
#define CATCHER_RAYS 8

/// The catcher's BSDF samples see only the environment, so a sample of an emitter gets the MIS weight 1.
INLINE void sample_lights(const Scene* scene, const View* view, const Path* path, Sampler sampler,
                          const SurfaceInteraction* surface, const Bsdf* bsdf, float u, ShadowRay* shadow) {
    const Guide no_guide = {.cells = 0};
    LocalGuide local_guide;
    clear_local_guide(&local_guide);
    sample_direct_light(scene, &no_guide, view, path, sampler, surface, bsdf, &local_guide, u, true, shadow);
    if (needs_tracing(shadow) && shadow->ray.t_max < FAR_AWAY)
        shadow->radiance /= fmax(mis_weight(shadow->mis), FLT_MIN);
}

INLINE void sample_environment(const Scene* scene, const View* view, Path path, Sampler sampler,
                               const SurfaceInteraction* surface, const Bsdf* bsdf, float u, ShadowRay* shadow) {
    const Guide no_guide = {.cells = 0};
    BsdfDirection direction;
    if (!sample_bsdf(bsdf, u, sample_2d(sampler, path.dimension + DIMENSION_BSDF), &direction)) return;
    const BsdfValue f = eval_bsdf(bsdf, direction);
    if (!(f.pdf > 0)) return;
    path.throughput = f.value / f.pdf;
    path.pdf = direction.delta_lobe == NO_LOBE ? f.pdf : AFTER_DELTA_BOUNCE;
    shadow->radiance = environment_light(scene, &no_guide, view, &path, direction.wi);
    shadow->ray = make_ray(ray_origin(surface, direction.wi, direction.is_transmission), direction.wi, FAR_AWAY,
                           path_bits(&path, sampler));
}

/// The launch has one work-item for each path of the wave.
__kernel void catch_shadows(SCENE_PARAMETERS, const View view, const Wave wave, __global const BatchView* batch_views,
                            __global const uint* active_tiles, __global const MediumStack* camera_media,
                            __global const GBufferSample* restrict gbuffer, __global QueueCounters* counters,
                            __global float4* restrict samples) {
    const uint index = get_global_id(0);
    if (index >= path_count(wave)) return;
    const Scene scene = SCENE_OF_VIEW(path_view(wave, index));
    const Hit hit = first_hit_of(gbuffer[index]);
    if (!is_shadow_catcher(&scene, hit)) return;

    View own = own_view(view, batch_views, path_view(wave, index));
    own.sampling = SAMPLING_MIS;
    const Ray ray = camera_ray_of(gbuffer[index]);
    Path path = start_path(&own, HAS_MEDIA ? camera_media[path_view(wave, index)] : AIR);
    float3 seen = 1;
    if (HAS_MEDIA && !IS_PREVIEW) {
        const Flight flight =
            fly_towards(&scene, path_sampler(&view, wave, active_tiles, index), &path, ray, hit, TO_NEXT_EVENT);
        if (flight.scatters) return;
        seen = flight.weight;
        path.media = flight.media;
    }
    SurfaceInteraction surface = interaction_at(&scene, ray, hit);
    MaterialValues values =
        material_values(&scene, &surface, &path, path_sampler(&view, wave, active_tiles, index), hit.distance);
    prepare_scattering(&scene, &path, hit, &surface, &values);
    // Even a black surface has shadows.
    values.base_color = fmax(values.base_color, 0.01f);
    const Bsdf bsdf = make_bsdf(scene.albedo_tables, &values, surface.point.normal, surface.wo);

    const uint2 pixel = image_pixel(wave, active_tiles, path_pixel(wave, index));
    const uint first = slice_sample(wave, index / (wave.tiles.width * wave.tiles.height)) * (CATCHER_RAYS / 2);
    float3 unshadowed = 0, blocked = 0;
    uint ray_count = 0;
#pragma unroll 1
    for (uint i = 0; i < CATCHER_RAYS; ++i) {
        const Sampler sampler = make_sampler(~view.seed, pixel, first + i / 2);
        const float2 u = sample_2d(sampler, path.dimension + DIMENSION_CHOICES);
        // If part of the record is left undefined here, NVIDIA's compiler goes into an endless loop.
        ShadowRay shadow = {.radiance = 0};
        if (i % 2 == 0) {
            sample_lights(&scene, &own, &path, sampler, &surface, &bsdf, u.x, &shadow);
        } else {
            sample_environment(&scene, &own, path, sampler, &surface, &bsdf, u.y, &shadow);
        }
        if (!needs_tracing(&shadow)) continue;
        shadow.mis = pack_mis(1, MAX_PANES);
        const float3 whole = shadow.radiance;
        if (HAS_MEDIA) shadow.radiance = attenuated(&scene, shadow.ray, path.media, whole);
        unshadowed += whole;
        blocked += whole - trace_shadow_ray(&scene, &shadow);
        ++ray_count;
    }
    atomic_add(&counters[0].shadow_rays, ray_count);

    const Guide no_guide = {.cells = 0};
    const float3 darkness = clamp(blocked / fmax(unshadowed, 1e-30f), 0.0f, 1.0f), reflected = samples[index].xyz;
    const float shadow_alpha = saturate(mean3(blocked) / fmax(mean3(unshadowed), 1e-30f));
    samples[index] =
        view.transparent_background
            ? (float4)(reflected, -(HAS_MEDIA ? saturate(1 - mean3(seen) * (1 - shadow_alpha)) : shadow_alpha))
            : (float4)(reflected +
                           seen * (1 - darkness) * environment_light(&scene, &no_guide, &own, &path, ray.direction),
                       -1);
}

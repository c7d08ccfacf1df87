// Each sampler as a way to draw a direction, and the density that the renderer claims for a direction.

#include "integrators/direct_light.h"
#include "traversal/traversal.h"

// `probe.w` is a material's index, and `probe.xyz` points to its viewer. Or it is -1, and lights are sampled from
// there. Their directions have y and z swapped, which puts the environment's pole at that of the bins.
// If it is -2, the phase function is sampled around +z, with the asymmetry `probe.x`.
// In the guided variant, cell 1 guides both, and it faces the direction in `guide_view.eye`.

INLINE SurfaceInteraction guided_surface(const Guide* guide) {
    const SurfaceInteraction surface = {.point.position = (float3)(5), .side = guide->view.eye.xyz};
    return surface;
}

#if IS_GUIDED
__kernel void place_cell(const GuideView guide_view, __global uint* guide_slots) {
    const Guide guide = {guide_view};
    const SurfaceInteraction surface = guided_surface(&guide);
    const uint key = cell_key(grid_point(&guide_view, surface.point.position, surface.side), 2);
    guide_slots[key & SLOT_MASK] = (key & ~SLOT_MASK) | 1;
}
#endif

INLINE Bsdf probed_bsdf(const Scene* scene, const Guide* guide, float4 probe, LocalGuide* local_guide) {
    __global const Material* material = scene->materials + (int)probe.w;
    MaterialValues values = untextured_values(material, (float3)(0, 0, 1));
    values.tangent = (float3)(material->anisotropy, 0);
    values.anisotropy = length(material->anisotropy);
    Bsdf bsdf = make_bsdf(scene->albedo_tables, &values, (float3)(0, 0, 1), probe.xyz);
    const SurfaceInteraction surface = guided_surface(guide);
    clear_local_guide(local_guide);
    guide_bsdf(guide, &surface, &bsdf, local_guide);
    return bsdf;
}

INLINE LightSampleContext probed_context(const Guide* guide, float4 probe) {
    return make_context(guide, probe.xyz, NO_DIRECTION, 1);
}

INLINE float light_density(const Scene* scene, LightSampleContext context, float3 direction) {
    float pdf = 0;
    if (has_map(scene)) {
        pdf = map_probability(scene, context) * map_pdf(scene, map_uv(&scene->lighting, direction), direction);
    }
    for (uint i = 0; i < scene->lighting.distant_count; ++i) {
        if (is_in_disc(scene->distant_lights[i], direction)) pdf += disc_pdf(scene, context, scene->distant_lights[i]);
    }
    for (Ray ray = make_ray(context.position, direction, FAR_AWAY, 0);;) {
        const Hit hit = trace_ray(scene, ray, BOUNCE_QUERY).hit;
        if (is_miss(hit)) return pdf;
        const SurfacePoint point = hit_point(scene, hit);
        pdf += emitter_pdf(scene, context, hit.triangle, &point, direction);
        ray.t_min = hit.distance * 1.0001f;
    }
}

/// A direction, or 0. For a BSDF, w is the fraction of the power that the sample carries on.
__kernel void draw(SCENE_PARAMETERS, GUIDE_PARAMETERS const float4 probe, __global float4* results) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Guide guide = GUIDE_FROM_PARAMETERS;
    const uint index = get_global_id(0), seed = hash(index);
    const float choice = to_unit_float(hash2(seed, 0));
    const float2 u = (float2)(to_unit_float(hash2(seed, 1)), to_unit_float(hash2(seed, 2)));
    results[index] = 0;
    if (probe.w == -2) {
        results[index].xyz = sample_phase(probe.x, (float3)(0, 0, 1), u);
        return;
    }
    if (probe.w < 0) {
        const LightSample light = sample_light(&scene, probed_context(&guide, probe), choice, u);
        if (light.pdf > 0) results[index] = (float4)(light.direction.xzy, 0);
        return;
    }
    LocalGuide local_guide;
    const Bsdf bsdf = probed_bsdf(&scene, &guide, probe, &local_guide);
    BsdfDirection incident;
    if (!sample_guided(&bsdf, &local_guide, choice, u, &incident)) return;
    const BsdfValue f = eval_guided(&bsdf, &local_guide, incident);
    const float spreading = incident.is_transmission && bsdf.glass > 0 ? square(bsdf.eta) : 1;
    if (f.pdf > 0) results[index] = (float4)(incident.wi, max3(f.value) / f.pdf * spreading);
}

/// Replaces each direction's w by its density.
__kernel void density(SCENE_PARAMETERS, GUIDE_PARAMETERS const float4 probe, __global float4* results) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Guide guide = GUIDE_FROM_PARAMETERS;
    const float3 direction = results[get_global_id(0)].xyz;
    if (probe.w == -2) {
        results[get_global_id(0)].w = eval_phase(probe.x, (float3)(0, 0, 1), direction);
    } else if (probe.w < 0) {
        results[get_global_id(0)].w = light_density(&scene, probed_context(&guide, probe), direction.xzy);
    } else {
        LocalGuide local_guide;
        const Bsdf bsdf = probed_bsdf(&scene, &guide, probe, &local_guide);
        // The guide's samples count as reflections even where they go below the surface, and carry no light there.
        const BsdfDirection reflection = {direction, false, NO_LOBE}, transmission = {direction, true, NO_LOBE};
        const bool is_below = direction.z * probe.z < 0;
        results[get_global_id(0)].w = (IS_GUIDED || !is_below ? eval_guided(&bsdf, &local_guide, reflection).pdf : 0) +
                                      (is_below ? eval_guided(&bsdf, &local_guide, transmission).pdf : 0);
    }
}

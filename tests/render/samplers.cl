// Each sampler as a way to draw a direction, and the density that the renderer claims for a direction.

#include "geometry/traversal.h"
#include "stages/scatter.h"

// `probe.w` is a material's index, and `probe.xyz` points to its viewer. Or it is -1, and lights are sampled from
// there. Their directions have y and z swapped, which puts the environment's pole at that of the bins.

INLINE Bsdf probed_bsdf(const Scene* scene, float4 probe) {
    __global const Material* material = scene->materials + (int)probe.w;
    Appearance look = plain_appearance(material, (float3)(0, 0, 1));
    look.tangent = (float3)(material->anisotropy, 0);
    look.anisotropy = length(material->anisotropy);
    return make_bsdf(scene->albedo_tables, &look, (float3)(0, 0, 1), probe.xyz);
}

INLINE Receiver probed_receiver(float4 probe) {
    const Receiver receiver = {probe.xyz, (float3)(0)};
    return receiver;
}

INLINE float light_density(const Scene* scene, Receiver receiver, float3 direction) {
    float pdf = 0;
    if (has_map(scene)) {
        pdf = scene->lighting.map_probability * map_pdf(scene, map_place(&scene->lighting, direction), direction);
    }
    for (uint i = 0; i < scene->lighting.distant_count; ++i) {
        if (is_in_disc(scene->distant_lights[i], direction)) pdf += disc_pdf(scene->distant_lights[i]);
    }
    for (Ray ray = make_ray(receiver.position, direction, FAR_AWAY, 0);;) {
        const Found found = trace_ray(scene, ray, BOUNCE_QUERY);
        if (found.hit.slot == NONE) return pdf;
        const Surface surface = surface_at(scene, found.hit);
        pdf += emitter_pdf(scene, receiver, found.hit.slot, &surface, direction);
        ray.t_min = found.t * 1.0001f;
    }
}

/// A direction, or 0. For a BSDF, w is the share of the viewer's power that the sample carries on.
__kernel void draw(SCENE_PARAMETERS, const float4 probe, __global float4* results) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const uint index = get_global_id(0), seed = hash(index);
    const float choice = to_fraction(hash2(seed, 0));
    const float2 u = (float2)(to_fraction(hash2(seed, 1)), to_fraction(hash2(seed, 2)));
    results[index] = 0;
    if (probe.w < 0) {
        const LightSample light = sample_light(&scene, probed_receiver(probe), choice, u);
        if (light.pdf > 0) results[index] = (float4)(light.direction.xzy, 0);
        return;
    }
    const Bsdf bsdf = probed_bsdf(&scene, probe);
    Bounce bounce;
    if (!sample_bsdf(&bsdf, choice, u, &bounce)) return;
    const Response response = evaluate_bsdf(&bsdf, bounce);
    const float spreading = bounce.through && bsdf.glass > 0 ? square(bsdf.eta) : 1;
    if (response.pdf > 0) results[index] = (float4)(bounce.direction, max3(response.value) / response.pdf * spreading);
}

/// Replaces each direction's w by its density.
__kernel void density(SCENE_PARAMETERS, const float4 probe, __global float4* results) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const float3 direction = results[get_global_id(0)].xyz;
    if (probe.w < 0) {
        results[get_global_id(0)].w = light_density(&scene, probed_receiver(probe), direction.xzy);
    } else {
        const Bsdf bsdf = probed_bsdf(&scene, probe);
        const Bounce bounce = {direction, direction.z * probe.z < 0, NO_LOBE};
        results[get_global_id(0)].w = evaluate_bsdf(&bsdf, bounce).pdf;
    }
}

#pragma once

// The light that a path runs into, weighed against light sampling by Veach's power heuristic.

#include "shading/lights.h"
#include "shared/frame.h"
#include "stages/path.h"

INLINE float power_heuristic(float used, float other) {
    return 1 / (1 + square(other / used));
}

INLINE float weight_of_found_light(const View* view, float bsdf_pdf, float light_pdf) {
    if (bsdf_pdf <= 0 || light_pdf == 0 || view->sampling == SAMPLING_BSDF) return 1;
    return view->sampling == SAMPLING_LIGHTS ? 0 : power_heuristic(bsdf_pdf, light_pdf);
}

INLINE float weight_of_sampled_light(const View* view, float light_pdf, float bsdf_pdf) {
    if (light_pdf == 0 || view->sampling == SAMPLING_LIGHTS) return 1;
    return view->sampling == SAMPLING_BSDF ? 0 : power_heuristic(light_pdf, bsdf_pdf);
}

INLINE Receiver make_receiver(float3 position, uint normal) {
    const Receiver receiver = {position, normal == NO_DIRECTION ? (float3)(0) : unit(unpack_direction(normal))};
    return receiver;
}

INLINE float3 background_light(const Scene* scene, const View* view, const Path* path, float3 direction) {
    float3 radiance = scene->lighting.environment.xyz;
    if (has_map(scene)) {
        const float2 place = map_place(&scene->lighting, direction);
        const float pdf = path->pdf > 0 ? scene->lighting.map_probability * map_pdf(scene, place, direction) : 0;
        radiance = map_radiance(scene, place) * weight_of_found_light(view, path->pdf, pdf);
    }
    for (uint i = 0; HAS_DISTANT_LIGHTS && i < scene->lighting.distant_count; ++i) {
        const DistantLight light = scene->distant_lights[i];
        if (is_in_disc(light, direction)) {
            radiance += disc_radiance(light) * weight_of_found_light(view, path->pdf, disc_pdf(light));
        }
    }
    return radiance;
}

INLINE float3 emitter_light(const Scene* scene, const View* view, const Path* path, Ray ray, uint slot,
                            const Surface* surface, __global const Material* material, const Attributes* attributes) {
    const float3 radiance = emission_at(scene, surface, material, attributes, -ray.direction);
    if (path->pdf <= 0 || max3(radiance) == 0) return radiance;
    const float pdf = emitter_pdf(scene, make_receiver(ray.origin, path->normal), slot, surface, ray.direction);
    return radiance * weight_of_found_light(view, path->pdf, pdf);
}

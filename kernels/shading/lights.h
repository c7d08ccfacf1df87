#pragma once

// Samples the lights: emitting triangles, point and spot lights, distant lights and the environment map.

#include "shading/environment.h"
#include "shading/light_tree.h"
#include "shading/material.h"

typedef struct {
    float3 weight;     ///< the radiance divided by the pdf, or 0 if there is no sample
    float pdf;         ///< with respect to solid angle, times the probability of the light; 0 for a delta light
    float3 direction;  ///< towards the light
    float3 target;     ///< where the shadow ray ends, unless the light is distant
    bool is_distant;
    uint cluster;  ///< only known if the context has clusters
} LightSample;

/// The pdf with respect to solid angle of a point that is sampled uniformly on the triangle.
INLINE float triangle_pdf(const SurfacePoint* surface, float3 direction, float squared_distance) {
    return squared_distance / fmax(surface->area * fabs(dot(surface->normal, direction)), 1e-30f);
}

INLINE void sample_triangle(const Scene* scene, uint instance, uint triangle, float3 from, float2 u, float probability,
                            LightSample* sample) {
    SurfacePoint surface = surface_point(scene, instance, triangle, sample_uniform_triangle(u));
    const float3 offset = surface.position - from;
    const float squared = dot(offset, offset);
    if (squared < 1e-30f) return;

    __global const Material* material = scene->materials + surface.triangle.material;
    const Attributes attributes = attributes_at(scene, surface.triangle, surface.barycentrics);
    sample->direction = offset * rsqrt(squared);
    sample->pdf = probability * triangle_pdf(&surface, sample->direction, squared);
    // The BSDF is in registers here, so a texture's look-up would cost the kernel about 18 more registers.
    const float opacity = HAS_EMITTERS_WITH_ALPHA ? opacity_at(scene, material, &attributes) : 1;
    sample->weight = emission_at(scene, &surface, material, &attributes, -sample->direction) * (opacity / sample->pdf);
    // The shadow ray must end just before the light, and its own rounding error grows with its length.
    surface.error += 16 * MACHINE_EPSILON * sqrt(squared);
    sample->target = offset_origin(&surface, dot(surface.normal, offset) < 0 ? surface.normal : -surface.normal);
}

/// The falloffs are those of KHR_lights_punctual.
INLINE void sample_point_light(PointLight light, float3 from, float probability, LightSample* sample) {
    sample->target = light.position_inverse_range.xyz;
    const float3 offset = sample->target - from;
    const float squared = fmax(dot(offset, offset), 1e-30f);
    sample->direction = offset * rsqrt(squared);
    const float spot = saturate(light.direction_offset.w -
                                dot(light.direction_offset.xyz, sample->direction) * light.intensity_scale.w);
    const float window = saturate(1 - square(squared * square(light.position_inverse_range.w)));
    sample->weight = light.intensity_scale.xyz * (square(spot) * window / (squared * probability));
}

INLINE float3 disc_radiance(DistantLight light) {
    const float cap = light.direction_cap.w;
    return light.irradiance_probability.xyz / (PI * cap * (2 - cap));
}

/// The probability that a light sample goes to the environment map.
INLINE float map_probability(const Scene* scene, LightSampleContext context) {
    return has_clusters(context) ? cdf_probability(context.cluster_cdf, MAP_CLUSTER) : scene->lighting.map_probability;
}

/// The same for all the distant lights together.
INLINE float distant_probability(const Scene* scene, LightSampleContext context) {
    return has_clusters(context) ? cdf_probability(context.cluster_cdf, DISTANT_CLUSTER)
                                 : scene->lighting.distant_probability;
}

INLINE float disc_pdf(const Scene* scene, LightSampleContext context, DistantLight light) {
    return distant_probability(scene, context) * light.irradiance_probability.w / (2 * PI * light.direction_cap.w);
}

INLINE bool is_in_disc(DistantLight light, float3 direction) {
    const float3 chord = direction - light.direction_cap.xyz;
    return dot(chord, chord) < 2 * light.direction_cap.w;
}

INLINE void sample_distant_light(const Scene* scene, LightSampleContext context, float u_light, float2 u,
                                 LightSample* sample) {
    uint index = 0;
    while (index + 1 < scene->lighting.distant_count &&
           u_light >= scene->distant_lights[index].irradiance_probability.w) {
        u_light -= scene->distant_lights[index++].irradiance_probability.w;
    }
    const DistantLight light = scene->distant_lights[index];
    sample->direction = to_world(frame_around(light.direction_cap.xyz), sample_uniform_cap(u, light.direction_cap.w));
    if (light.direction_cap.w > 0) {
        sample->pdf = disc_pdf(scene, context, light);
        sample->weight = disc_radiance(light) / sample->pdf;
    } else {
        sample->weight =
            light.irradiance_probability.xyz / (distant_probability(scene, context) * light.irradiance_probability.w);
    }
}

/// Picks a cluster by `*u`, and remaps `*u` to a fresh uniform sample. Without the guide, the whole light BVH counts as
/// cluster 0.
INLINE uint pick_cluster(const Lighting* lighting, LightSampleContext context, float* u) {
    if (has_clusters(context)) return sample_cdf(context.cluster_cdf, LIGHT_CLUSTERS, u);
    const float tree = lighting->tree_probability, tree_and_map = tree + lighting->map_probability;
    const uint cluster = *u < tree ? 0 : *u < tree_and_map ? MAP_CLUSTER : DISTANT_CLUSTER;
    *u = cluster == 0 ? remap_sample(*u, 0, tree) : remap_sample(*u, tree_and_map, lighting->distant_probability);
    return cluster;
}

/// Picks one light by `u_light`, and a point on it by `u`. An environment of a single colour is never picked, because
/// BSDF sampling has less noise for it.
INLINE LightSample sample_light(const Scene* scene, LightSampleContext context, float u_light, float2 u) {
    const Lighting* lighting = &scene->lighting;
    const uint cluster = pick_cluster(lighting, context, &u_light);
    LightSample sample = {(float3)(0), 0, (float3)(0), (float3)(0), true, cluster};
    if ((HAS_EMITTERS || HAS_POINT_LIGHTS) && cluster < lighting->tree_clusters) {
        const uint root = has_clusters(context) ? scene->light_clusters[cluster].node : 0;
        float probability =
            has_clusters(context) ? cdf_probability(context.cluster_cdf, cluster) : lighting->tree_probability;
        uint instance;
        const uint light = pick_light(scene, root, context, u_light, &probability, &instance);
        sample.is_distant = false;
        if (HAS_EMITTERS && light < lighting->emitting_triangles) {
            sample_triangle(scene, instance, light, context.position, u, probability, &sample);
        } else if (HAS_POINT_LIGHTS && light != NONE) {
            sample_point_light(scene->point_lights[light - lighting->emitting_triangles], context.position, probability,
                               &sample);
        }
    } else if (has_map(scene) && cluster == MAP_CLUSTER) {
        const float2 uv = sample_map(scene, u, &sample.direction, &sample.pdf);
        sample.pdf *= map_probability(scene, context);
        sample.weight = map_radiance(scene, uv) / sample.pdf;
    } else if (HAS_DISTANT_LIGHTS && cluster == DISTANT_CLUSTER && lighting->distant_count > 0) {
        sample_distant_light(scene, context, u_light, u, &sample);
    }
    return sample;
}

/// The pdf with which sample_light finds a point of an emitting triangle.
INLINE float emitter_pdf(const Scene* scene, LightSampleContext context, uint triangle, const SurfacePoint* surface,
                         float3 direction) {
    const float3 offset = surface->position - context.position;
    return pick_probability(scene, context, surface->instance, triangle) *
           triangle_pdf(surface, direction, dot(offset, offset));
}

// The denoiser's first stage, after Schied et al. 2017, "Spatiotemporal variance-guided filtering".

#include "stages/history.h"
#include "stages/sight.h"

/// From the hit to where that point of its triangle was a step ago.
INLINE float3 way_back(const Scene* scene, Hit hit, __global const TrianglePair* old_pairs,
                       __global const Instance* old_instances) {
    Scene old = *scene;
    old.pairs = old_pairs;
    old.instances = old_instances;
    return hit.slot == NONE ? (float3)(0) : surface_at(&old, hit).position - surface_at(scene, hit).position;
}

/// A channel that the colour hardly has says nothing of the light, and takes the others' mean.
INLINE float3 light_in(float3 sample, float3 color) {
    const float3 divisor = fmax(color, 1e-3f * max3(color) + 1e-20f);
    return sample / divisor + (1 - color / divisor) * (luminance(sample) / luminance(divisor));
}

/// Traces the camera rays of a wave of one sample again, and adds the light of each path to its pixel's history.
__kernel void reproject(const DenoiserStep step, SCENE_PARAMETERS, __global const TrianglePair* old_pairs,
                        __global const Instance* old_instances, const View view, const Wave wave,
                        __global const float4* restrict samples, __global const Guide* restrict old_guides,
                        __global const float4* restrict old_moments, __global Guide* restrict guides,
                        __global float4* restrict moments, __global float4* restrict colors,
                        __global float2* restrict motions, __global float4* restrict light_and_variance) {
    const Scene scene = SCENE_FROM_PARAMETERS;
    const Camera* camera = &step.now.camera;
    Start starts[PACKET_SIZE];
    if (!start_paths(&scene, camera, &view, wave, starts)) return;
#pragma unroll 1
    for (uint i = 0; i < PACKET_SIZE; ++i) {
        const Start* start = starts + i;
        if (!start->is_live) continue;
        const int2 pixel = convert_int2(packet_pixel(launched_pixel(wave.shift_x, wave.shift_y), i));
        const Sight sight = sight_along(&scene, &view, start, start_path(camera, &view).cone);
        const float3 point = start->ray.origin - camera->position_aperture.xyz + sight.distance * start->ray.direction;
        float3 old_point = point + (camera->position_aperture.xyz - step.before.camera.position_aperture.xyz);
        if (step.scene_changed) old_point += way_back(&scene, start->hit, old_pairs, old_instances);
        const float3 now = project(&step.now, point), then = project(&step.before, old_point);
        const float2 motion = step.steps_at_rest > 0 ? (float2)(0) : then.z > 0 ? then.xy - now.xy : (float2)(2);

        Guide guide = {now.z, pack_direction(sight.face_normal), pack_direction(sight.normal), sight.kind};
        History history =
            recall(&step.before, old_guides, old_moments, guide, old_point, place_before(&step, pixel, motion));
        const float3 light = light_in(samples[start->index].xyz, sight.color);
        const float turn = fast_length(unit(point) - unit(old_point));
        history = with_sample(history, luminance(light) < 1e18f ? light : history.moments.xyz,
                              most_age(&step, sight.steadiness, turn));
        guide.kind_age = pack_kind_and_age(sight.kind, history.age);

        const uint place = place_of(&step.now, pixel);
        guides[place] = guide;
        moments[place] = history.moments;
        colors[place] = (float4)(sight.color, fabs(start->sample.w));
        motions[place] = motion;
        light_and_variance[place] = (float4)(history.moments.xyz, variance_of(history));
    }
}

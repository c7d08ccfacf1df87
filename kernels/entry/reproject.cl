// The denoiser's first stage, temporal accumulation (Schied et al. 2017, "Spatiotemporal variance-guided filtering").

#include "denoiser/history.h"
#include "denoiser/motion.h"
#include "denoiser/visible_surface.h"
#include "integrators/wave.h"

// The kernel waits mostly for memory, so more warps at once are worth a few spills.
#define MAX_REGISTERS 80

/// Divides the surface's colour out of a sample, which leaves the illumination. A channel in which the colour is nearly
/// black says nothing about the illumination, so it takes the value that the luminance suggests.
INLINE float3 demodulate(float3 radiance, float3 color) {
    const float3 divisor = fmax(color, 1e-3f * max3(color) + 1e-20f);
    return radiance / divisor + (1 - color / divisor) * (luminance(radiance) / luminance(divisor));
}

/// The launch has one work-item for each pixel of a wave of one sample. It finds where the pixel's surface was in the
/// previous step, and adds the sample's illumination to the history there.
__kernel void reproject(SCENE_PARAMETERS, const View view, const Wave wave, const DenoiserStep step,
                        __global const Vertex* previous_vertices, __global const Instance* previous_instances,
                        __global const MediumStack* camera_media, __global const GBufferSample* restrict gbuffer,
                        __global const float4* restrict samples,
                        __global const PixelFeatures* restrict previous_features,
                        __global const float4* restrict previous_moments, __global const ushort* restrict previous_ages,
                        __global PixelFeatures* restrict features, __global float4* restrict moments,
                        __global ushort* restrict ages, __global float4* restrict colors,
                        __global float2* restrict motions, __global float4* restrict illumination) {
    const Scene scene = SCENE_OF_VIEW(0);
    const uint2 launched = launched_pixel(wave.shift_x, wave.shift_y);
    if (!is_in_rect(wave.tiles, launched) || !is_in_rect(view.region, launched)) return;
    const uint path = path_index(wave, launched, 0);
    const GBufferSample sample = gbuffer[path];
    const Ray ray = camera_ray_of(sample);
    const Hit hit = first_hit_of(sample);
    const VisibleSurface visible = find_visible_surface(
        &scene, &view, pixel_sampler(&view, launched, wave.first_sample), start_path(&view, *camera_media), ray, hit);

    const float3 point = ray.origin - step.current.camera.position_aperture.xyz + visible.distance * ray.direction;
    const Motion motion = find_motion(&scene, &step, previous_vertices, previous_instances, hit, point);

    const int2 pixel = convert_int2(launched);
    const PixelFeatures found =
        pack_features(motion.depth, visible.geometric_normal, visible.shading_normal, visible.kind);
    History history = find_history(&step.previous, previous_features, previous_moments, previous_ages, found,
                                   motion.previous_point, previous_position(&step, pixel, motion.uv));
    const float4 radiance = samples[path];
    const float3 color = visible.color + visible.emission, light = demodulate(radiance.xyz, color);
    const float view_turn = fast_length(unit(point) - unit(motion.previous_point));
    history = add_sample(history, luminance(light) < 1e18f ? light : history.moments.xyz,
                         max_age(&step, visible.stable_angle, view_turn));

    const uint index = pixel_index(&step.current, pixel);
    features[index] = found;
    moments[index] = history.moments;
    ages[index] = pack_age(history.age);
    colors[index] = (float4)(color, alpha_of(sample_w(&view, hit, 1)));
    motions[index] = motion.uv;
    illumination[index] = (float4)(history.moments.xyz, variance_of(history));
}

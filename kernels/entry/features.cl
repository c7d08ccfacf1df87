// Gathers what the denoising network knows of each pixel besides its light.

#include "denoiser/motion.h"
#include "denoiser/visible_surface.h"
#include "film/film.h"
#include "shared/network.h"

// The kernel waits mostly for memory, so more warps at once are worth a few spills.
#define MAX_REGISTERS 80
#define MAX_GENERAL_REGISTERS 128

INLINE float finite_or_zero(float x) {
    return isfinite(x) ? x : 0;
}

INLINE void add_features(FilmFeatures* sum, FilmFeatures term) {
    sum->color_root += term.color_root;
    sum->emission_gloss += term.emission_gloss;
    sum->normal_depth += term.normal_depth;
}

/// The launch has one work-item for each pixel and view of the wave. If `tracks_motion` is set, the film's first sample
/// also fills `flows`: xy is as in a Motion, and z is what must be added to the logarithm of the depth. If `upscales`
/// is set, each sample is also added to one of its pixel's four `fine_features`, with its alpha in place of the root.
__kernel void accumulate_features(SCENE_PARAMETERS, const View view, const Wave wave, const DenoiserStep step,
                                  __global const BatchView* batch_views, const Rect film_bounds, const uint starts_film,
                                  const uint tracks_motion, const uint upscales,
                                  __global const Vertex* previous_vertices, __global const Instance* previous_instances,
                                  __global const MediumStack* camera_media,
                                  __global const GBufferSample* restrict gbuffer,
                                  __global const float4* restrict samples,
                                  __global FilmFeatures* restrict film_features, __global float4* restrict flows,
                                  __global FilmFeatures* restrict fine_features, __global uint* restrict fine_counts) {
    const uint2 pixel = launched_pixel(wave.shift_x, wave.shift_y);
    if (!is_in_rect(wave.tiles, pixel) || !is_in_rect(view.region, pixel)) return;
    const uint view_index = get_global_id(2);
    const Scene scene = SCENE_OF_VIEW(view_index);
    const View own = own_view(view, batch_views, view_index);
    Camera camera = step.current.camera;
    if (view.is_batch) camera = batch_views[view_index].camera;
    const Frame axes = {camera.right_extent.xyz, -camera.up_extent.xyz, -camera.forward_focus.xyz};
    const uint index = film_index(film_bounds, view_index, pixel);
    FilmFeatures sum = {(float4)(0), (float4)(0), (float4)(0)};
    if (!starts_film) sum = film_features[index];
    if (starts_film && upscales) vstore4((uint4)(0), index, fine_counts);

#pragma unroll 1
    for (uint i = 0; i < wave.samples; ++i) {
        const uint path = path_index(wave, pixel, view_index * wave.samples + i);
        const GBufferSample sample = gbuffer[path];
        const Ray ray = camera_ray_of(sample);
        const Hit hit = first_hit_of(sample);
        const Sampler sampler = pixel_sampler(&view, pixel, wave.first_sample + i);
        VisibleSurface visible =
            find_visible_surface(&scene, &view, sampler, start_path(&own, camera_media[view_index]), ray, hit);
        if ((is_miss(hit) && view.transparent_background) || !isfinite(mean3(visible.emission))) visible.emission = 0;

        const float3 point = ray.origin - camera.position_aperture.xyz + visible.distance * ray.direction;
        const float depth = log2(fmax(-dot(point, axes.z), FLT_MIN));
        const float root = finite_or_zero(safe_sqrt(mean3(samples[path].xyz - visible.emission)));
        FilmFeatures found = {(float4)(visible.color, root), (float4)(visible.emission, visible.gloss),
                              (float4)(to_local(axes, visible.shading_normal), depth)};
        add_features(&sum, found);
        if (upscales) {
            const float2 in_pixel = sample_2d(sampler, DIMENSION_PIXEL);
            const uint fine = 4 * index + 2 * (in_pixel.y >= 0.5f) + (in_pixel.x >= 0.5f);
            found.color_root.w = alpha_of(sample_w(&view, hit, 1));
            if (fine_counts[fine]++ > 0) add_features(&found, fine_features[fine]);
            fine_features[fine] = found;
        }
        if (tracks_motion && starts_film && i == 0) {
            const Motion motion = find_motion(&scene, &step, previous_vertices, previous_instances, hit, point);
            flows[index] = (float4)(motion.uv, log2(fmax(motion.previous_depth, FLT_MIN)) - depth, 0);
        }
    }
    film_features[index] = sum;
}

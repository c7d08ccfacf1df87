// Evaluates the sampled layers other than the picture, from the G-buffer.

#include "integrators/interaction.h"
#include "integrators/wave.h"

/// The launch has one work-item for each path of the wave.
__kernel void evaluate_layers(SCENE_PARAMETERS, const View view, const Wave wave, __global const BatchView* batch_views,
                              __global const uint* active_tiles, __global const GBufferSample* restrict gbuffer,
                              __global float4* restrict samples) {
    const uint index = get_global_id(0);
    if (index >= path_count(wave)) return;
    const Scene scene = SCENE_OF_VIEW(path_view(wave, index));
    const View own = own_view(view, batch_views, path_view(wave, index));
    const GBufferSample sample = gbuffer[index];
    const Hit hit = first_hit_of(sample);

    float3 layers[SAMPLED_LAYERS] = {0};
    layers[LAYER_COST] = sample.traversal_steps;
    // The film counts the samples anyway, and the host puts those counts in place of this value.
    layers[LAYER_SAMPLES] = 1;
    if (!is_miss(hit)) {
        const SurfaceInteraction surface = interaction_at(&scene, camera_ray_of(sample), hit);
        const Path path = start_path(&own, AIR);
        const MaterialValues values =
            material_values(&scene, &surface, &path, path_sampler(&view, wave, active_tiles, index), hit.distance);
        layers[LAYER_ALBEDO] = values.base_color;
        layers[LAYER_NORMAL] = visible_normal(&surface, &values);
        layers[LAYER_DEPTH] = hit.distance;
    }
#pragma unroll
    for (uint layer = LAYER_PICTURE + 1; layer < SAMPLED_LAYERS; ++layer) {
        if (!(view.layers >> layer & 1)) continue;
        samples[sample_index(wave, layer_plane(view.layers, layer), index)] =
            (float4)(layers[layer], sample_w(&view, hit, 1));
    }
}

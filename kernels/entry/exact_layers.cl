// Evaluates the exact layers, from a G-buffer of rays through the pixels' centres. They are never averaged, so they go
// straight into the film.

#include "builder/work_groups.h"
#include "film/film.h"
#include "integrators/interaction.h"

/// Returns the point's offset in pixels from the image's centre, to the right and down. z is its depth, or 1
/// for an orthographic camera.
INLINE float3 image_position(__global const BatchView* own, float2 size, float3 point) {
    const Camera camera = own->camera;
    const float3 offset = point - camera.position_aperture.xyz;
    const float depth = camera.forward_focus.w == 0 ? 1 : dot(offset, camera.forward_focus.xyz);
    const float2 on_film = (float2)(dot(offset, camera.right_extent.xyz) / camera.right_extent.w,
                                    dot(offset, camera.up_extent.xyz) / camera.up_extent.w) /
                           depth;
    return (float3)((on_film - own->image_shift) * size * (float2)(0.5f, -0.5f), depth);
}

INLINE float edge_length(const Scene* scene, Hit hit) {
    return distance(surface_point(scene, hit.instance, hit.triangle, (float2)(1, 0)).position,
                    surface_point(scene, hit.instance, hit.triangle, (float2)(0, 1)).position);
}

/// `own` is followed by the next view. A point that ends up behind its camera, or scaled to nothing, has no flow.
INLINE float2 flow_of(const Scene* scene, const Scene* next_scene, __global const BatchView* own, float2 size,
                      Hit hit) {
    const float3 now = image_position(own, size, hit_point(scene, hit).position);
    const float3 next = image_position(own + 1, size, hit_point(next_scene, hit).position);
    const bool is_hidden = edge_length(next_scene, hit) < 1e-5f * edge_length(scene, hit);
    return next.z > 0 && !is_hidden ? next.xy - now.xy : (float2)(0);
}

/// The launch has one work-item for each pixel and view. `first_triangles` and `scene_instances` are those of the
/// host's InstanceTable.
__kernel void evaluate_exact_layers(SCENE_PARAMETERS, const View view, const Wave wave, const Rect film_bounds,
                                    const float4 world_offset, const uint part_count,
                                    __global const uint* first_triangles, __global const uint* scene_instances,
                                    __global const Vertex* next_vertices, __global const Instance* next_instances,
                                    __global const BatchView* batch_views,
                                    __global const GBufferSample* restrict gbuffer, __global float4* restrict sums,
                                    __global uint* restrict dropped, __global float* restrict reflectances) {
    const uint2 pixel = launched_pixel(wave.shift_x, wave.shift_y);
    if (!is_in_rect(wave.tiles, pixel) || !is_in_rect(view.region, pixel)) return;
    const uint view_index = get_global_id(2);
    const Scene scene = SCENE_OF_VIEW(view_index);
    __global const BatchView* own = batch_views + view_index;
    const GBufferSample sample = gbuffer[path_index(wave, pixel, view_index)];
    const Hit hit = first_hit_of(sample);

    float3 layers[LAYER_FLOW + 1] = {0};
    if (!is_miss(hit)) {
        const Ray ray = camera_ray_of(sample);
        const SurfaceInteraction surface = interaction_at(&scene, ray, hit);
        const uint source = hit.instance != 0 ? part_count + hit.instance - 1
                                              : last_not_above(first_triangles, part_count, hit.triangle);
        layers[LAYER_Z] = hit.distance * dot(ray.direction, own->camera.forward_focus.xyz);
        layers[LAYER_POSITION] = surface.point.position + world_offset.xyz;
        layers[LAYER_UV].xy = surface.attributes.uvs.xy;
        layers[LAYER_INSTANCE] = scene_instances[source] + 1;
        layers[LAYER_MATERIAL] = surface.point.triangle.material + 1;
        if (view.layers >> LAYER_SURFACE_NORMAL & 1) {
            // This is the nearest mip level, where a sample would choose between two at random.
            const float footprint = native_log2(own->camera_cone.x + hit.distance * own->camera_cone.y + 1e-30f) + 0.5f;
            const MaterialValues values = evaluate_material(&scene, &surface.point, surface.material,
                                                            &surface.attributes, footprint, HAS_TEXTURES);
            layers[LAYER_SURFACE_NORMAL] = visible_normal(&surface, &values);
        }
        if (view.layers >> LAYER_FLOW & 1) {
            Scene next = SCENE_FROM_PARAMETERS;
            next.vertices = next_vertices;
            next.instances = next_instances;
            next = scene_of_view(next, view_index + 1);
            layers[LAYER_FLOW].xy = flow_of(&scene, &next, own, (float2)(view.image_width, view.image_height), hit);
        }
    }
#pragma unroll
    for (uint layer = LAYER_Z; layer <= LAYER_FLOW; ++layer) {
        if (!(view.layers >> layer & 1)) continue;
        const size_t index = film_index(film_bounds, layer_plane(view.layers, layer) * wave.views + view_index, pixel);
        sums[index] = (float4)(layers[layer], alpha_of(sample_w(&view, hit, 1)));
        dropped[index] = is_miss(hit) ? PIXEL_IS_BACKGROUND : 0;
        reflectances[index] = 1;
    }
}

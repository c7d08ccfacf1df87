#include "render/pack/view.hpp"

#include "render/waves.hpp"
#include "shared/materials.h"

namespace rayscope {

gpu::Camera pack_camera(const Camera& camera, ivec2 image_size) {
    const CameraAxes axes = axes_of(camera);
    const float half_height = half_image_height(camera);
    return {{camera.position, camera.aperture},
            {axes.right, half_height * image_size.x / image_size.y * camera.pixel_aspect},
            {axes.up, half_height},
            {axes.forward, camera.orthographic_height > 0 ? 0 : distance_in_focus(camera)}};
}

gpu::BatchView pack_batch_view(const View& view, const Camera& camera) {
    // The cone is half a pixel wide, because the samples already spread over the pixel.
    const float half_pixel = half_image_height(camera) / static_cast<float>(view.size.y * (view.upscales ? 2 : 1));
    return {.camera = pack_camera(camera, view.size),
            .camera_cone = camera.orthographic_height > 0 ? vec2(half_pixel, 0) : vec2(0, half_pixel),
            .image_shift = camera.shift,
            .near_distance = camera.near_distance};
}

gpu::View pack_view(const View& view) {
    const gpu::BatchView own = pack_batch_view(view, view.camera);
    return {.region = pack_rect(view.rendered_region()),
            .image_width = static_cast<uint32_t>(view.size.x),
            .image_height = static_cast<uint32_t>(view.size.y),
            .seed = view.trace.seed,
            .max_depth = static_cast<uint32_t>(view.trace.bounces),
            .layers = view.layer_mask(),
            .sampling = static_cast<uint32_t>(view.trace.sampling),
            .transparent_background = view.trace.transparent_background,
            .camera_cone = own.camera_cone,
            .image_shift = own.image_shift,
            .near_distance = own.near_distance,
            .culled_materials = !view.trace.cull   ? MATERIAL_CULLED_BY_DEFAULT
                                : *view.trace.cull ? MATERIAL_CULLABLE
                                                   : 0,
            // A plain picture keeps the random numbers of release 0.1.0, so that it can go on from its samples.
            .stratifies_tiles = view.denoises,
            .is_batch = !view.batch.empty(),
            .transparent_glass = view.trace.transparent_background && view.trace.transparent_glass,
            // Upscaling needs to know in which quarter of its pixel a sample lies.
            .pixel_filter = static_cast<uint32_t>(view.upscales ? PixelFilter::box : view.trace.filter)};
}

}  // namespace rayscope

#include "render/camera_feed.hpp"

#include "core/stopwatch.hpp"

namespace rayscope {

gpu::Camera pack_camera(const Camera& camera, ivec2 image_size) {
    const CameraAxes axes = axes_of(camera);
    const bool orthographic = camera.orthographic_height > 0;
    const float half_height = orthographic ? camera.orthographic_height / 2 : std::tan(glm::radians(camera.fov) / 2);
    const float focus =
        camera.focus_distance > 0 ? camera.focus_distance : glm::distance(camera.position, camera.target);
    return {{camera.position, camera.aperture},
            {axes.right, half_height * image_size.x / image_size.y},
            {axes.up, half_height},
            {axes.forward, orthographic ? 0 : focus}};
}

gpu::Shot pack_shot(const View& view) {
    const glm::uvec2 size = view.size;
    return {pack_camera(view.camera, view.size), size.x, size.y};
}

CameraFeed::CameraFeed(const Context& context, size_t frames)
    : buffer_(context.create_buffer("the camera", sizeof(gpu::Camera))),
      slots_(context.create_pinned("the camera", frames * sizeof(gpu::Camera))) {}

void CameraFeed::send(Queue& queue, const Strategy& strategy, const gpu::Camera& camera) {
    camera_ = camera;
    host_ms_ = 0;
    if (strategy.camera == CameraRoute::value) return;
    const auto slots = slots_.as<gpu::Camera>();
    const auto slot = slots.subspan(sent_++ % slots.size(), 1);
    slot[0] = camera;
    queue.write(stage, buffer_, std::as_bytes(slot),
                strategy.upload == Upload::blocking ? Queue::Blocks::yes : Queue::Blocks::no);
}

void CameraFeed::bind(Kernel& kernel, CameraRoute route) {
    const Stopwatch watch;
    route == CameraRoute::value ? kernel.with(camera_) : kernel.with(buffer_);
    host_ms_ += watch.milliseconds();
}

}  // namespace rayscope

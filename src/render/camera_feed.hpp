#pragma once

#include "compute/queue.hpp"
#include "render/strategy.hpp"
#include "render/view.hpp"
#include "shared/denoiser.h"

namespace rayscope {

gpu::Camera pack_camera(const Camera& camera, ivec2 image_size);
gpu::Shot pack_shot(const View& view);

/// The host's side of the `camera` and `upload` strategies.
class CameraFeed {
public:
    /// A write reads its host memory until it completes, so each of the `frames` in flight has its own slot.
    CameraFeed(const Context& context, size_t frames);

    void send(Queue& queue, const Strategy& strategy, const gpu::Camera& camera);

    /// Sets the kernel's CAMERA_PARAMETER, which is its first.
    void bind(Kernel& kernel, CameraRoute route);

    /// The host's time in `bind` since `send`, which is all that CameraRoute::value has of an upload.
    double host_ms() const { return host_ms_; }

    static constexpr std::string_view stage = "camera upload";

private:
    Memory buffer_;
    PinnedMemory slots_;
    size_t sent_ = 0;
    gpu::Camera camera_{};
    double host_ms_ = 0;
};

}  // namespace rayscope

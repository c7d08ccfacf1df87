#pragma once

#include <array>
#include <optional>

#include "render/camera_feed.hpp"
#include "render/device_scene.hpp"
#include "render/frame_kernels.hpp"
#include "render/launch.hpp"

namespace rayscope {

/// What a wave leaves for the film.
struct WaveOutput {
    Memory samples;
    Memory counters;  ///< the film books them, and leaves them at 0
};

/// Schedules the stages of a wave of paths, by either pipeline.
class Tracer {
public:
    Tracer(const Context& context, const DeviceScene& scene, Queue& queue);

    /// Makes the buffers that `pipeline` needs, if it is the first to.
    void reserve_for(Pipeline pipeline);

    /// The most paths in a wave. It also keeps each launch short.
    uint32_t capacity() const { return capacity_; }

    void trace(const FrameKernels& kernels, CameraFeed& camera, const gpu::View& view, const WaveLaunch& launch);

    const WaveOutput& output() const { return output_; }

private:
    struct Queues {
        std::array<Memory, 2> rays, paths;  ///< a bounce reads one and writes the other
        Memory hits, shadow_rays, shadow_light;
    };

    void trace_wavefront(const FrameKernels& kernels, const gpu::View& view, const WaveLaunch& launch);

    const Context& context_;
    const DeviceScene& scene_;
    Queue& queue_;
    uint32_t capacity_;
    WaveOutput output_;
    std::optional<Queues> queues_;
};

}  // namespace rayscope

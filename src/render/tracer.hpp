#pragma once

#include <array>
#include <vector>

#include "render/camera_feed.hpp"
#include "render/device_scene.hpp"

namespace rayscope {

/// The kernels of one strategy. Those of the other pipeline are null.
struct PathKernels {
    Strategy strategy;
    Kernel* first = nullptr;  ///< takes the camera: the megakernel, or the wavefront's camera rays
    Kernel* shade = nullptr;
    Kernel* shadow = nullptr;
    Kernel* bounce = nullptr;
    bool scatters = true;  ///< whether paths go on after their first hit
};

/// Builds those that are missing, side by side.
PathKernels path_kernels(KernelLibrary& library, const Strategy& strategy, const TraceSettings& trace);

/// What a wave leaves for the film.
struct WaveOutput {
    Memory samples;
    Memory counters;  ///< the film books them, and leaves them at 0
};

/// Schedules the stages of a wave of paths, by either pipeline.
class Tracer {
public:
    Tracer(const Context& context, const DeviceScene& scene, Queue& queue);

    /// Makes the buffers that `kernels` need, if they are the first to.
    void reserve_for(const PathKernels& kernels);

    /// Divides `samples` of each of `pixels` into waves that fit the buffers and keep each launch short.
    std::vector<gpu::Wave> plan(uint32_t pixels, uint32_t first_sample, uint32_t samples) const;

    void trace(const PathKernels& kernels, CameraFeed& camera, const gpu::View& view, const gpu::Wave& wave);

    const WaveOutput& output() const { return output_; }

private:
    struct Queues {
        std::array<Memory, 2> rays, paths;  ///< a bounce reads one and writes the other
        Memory hits, shadow_rays, shadow_light;
    };

    void trace_wavefront(const PathKernels& kernels, const gpu::View& view, const gpu::Wave& wave);

    const Context& context_;
    const DeviceScene& scene_;
    Queue& queue_;
    uint32_t capacity_;
    WaveOutput output_;
    std::optional<Queues> queues_;
};

}  // namespace rayscope

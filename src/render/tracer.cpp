#include "render/tracer.hpp"

#include <bit>

#include "shared/queues.h"

namespace rayscope {
namespace {

/// A GPU needs long queues to stay busy, and one wave holds a 1920x1080 frame. A CPU's should stay in its caches.
uint32_t wave_capacity(const Device& device) {
    if (device.is_cpu) return 1 << 15;
    constexpr uint64_t device_bytes_a_path = 2048;
    return std::clamp<uint64_t>(std::bit_floor(device.global_memory / device_bytes_a_path), 1 << 16, 1 << 21);
}

}  // namespace

Tracer::Tracer(const Context& context, const DeviceScene& scene, Queue& queue)
    : context_(context),
      scene_(scene),
      queue_(queue),
      capacity_(wave_capacity(context.device())),
      output_{context.create_buffer("the samples", capacity_ * sizeof(vec4)),
              context.create_buffer("the counters", (max_bounces + 2) * sizeof(gpu::Counters))} {
    queue.clear("set-up", output_.counters);
}

void Tracer::reserve_for(Pipeline pipeline) {
    if (pipeline != Pipeline::wavefront || queues_) return;
    const auto queue_of = [&](size_t item) { return context_.create_buffer("the paths in flight", capacity_ * item); };
    queues_ = {.rays = {queue_of(sizeof(gpu::QueuedRay)), queue_of(sizeof(gpu::QueuedRay))},
               .paths = {queue_of(sizeof(gpu::QueuedPath)), queue_of(sizeof(gpu::QueuedPath))},
               .hits = queue_of(sizeof(gpu::Hit)),
               .shadow_rays = queue_of(sizeof(gpu::QueuedRay)),
               .shadow_light = queue_of(sizeof(vec4))};
}

void Tracer::trace(const FrameKernels& kernels, CameraFeed& camera, const gpu::View& view, const WaveLaunch& launch) {
    camera.bind(*kernels.first, kernels.strategy.camera);
    if (kernels.strategy.pipeline == Pipeline::wavefront) return trace_wavefront(kernels, view, launch);
    kernels.first->with_from(1, scene_.buffers, scene_.lighting, view, launch.wave, output_.counters, output_.samples);
    queue_.launch("megakernel", *kernels.first, launch.range);
}

void Tracer::trace_wavefront(const FrameKernels& kernels, const gpu::View& view, const WaveLaunch& launch) {
    const gpu::Wave& wave = launch.wave;
    const size_t count = wave.width * wave.height * wave.samples;
    const auto& [rays, paths, hits, shadow_rays, shadow_light] = *queues_;
    const auto& [samples, counters] = output_;
    const auto& buffers = scene_.buffers;
    const auto& lighting = scene_.lighting;

    kernels.first->with_from(1, buffers, lighting, view, wave, counters, rays[0], paths[0], hits, samples);
    queue_.launch("camera rays", *kernels.first, launch.range);
    for (uint32_t bounce = 0;; ++bounce) {
        const uint32_t now = bounce % 2, next = 1 - now;
        kernels.shade->with(buffers, lighting, view, wave, bounce, counters, rays[now], paths[now], hits, rays[next],
                            paths[next], shadow_rays, shadow_light, samples);
        queue_.launch("shade", *kernels.shade, count, items_of(kernels.strategy.workgroup));
        if (bounce == view.bounces) return;

        kernels.secondary->with(buffers, lighting, bounce, counters, rays[next], hits, shadow_rays, shadow_light,
                                samples);
        queue_.launch("secondary rays", *kernels.secondary, stream_range(context_.device(), kernels.strategy, count));
        if (!kernels.scatters) return;
    }
}

}  // namespace rayscope

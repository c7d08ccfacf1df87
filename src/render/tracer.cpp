#include "render/tracer.hpp"

#include <future>

#include "render/launch.hpp"
#include "shared/queues.h"

namespace rayscope {
namespace {

constexpr uint32_t tile_pixels = TILE_WIDTH * TILE_HEIGHT;

/// A GPU needs long queues to stay busy, and one wave holds a 1920x1080 frame. A CPU's should stay in its caches.
uint32_t wave_capacity(const Device& device) {
    if (device.is_cpu) return 1 << 15;
    constexpr uint64_t device_bytes_a_path = 2048;
    return std::clamp<uint64_t>(std::bit_floor(device.global_memory / device_bytes_a_path), 1 << 16, 1 << 21);
}

}  // namespace

PathKernels path_kernels(KernelLibrary& library, const Strategy& strategy, const TraceSettings& trace) {
    const Defines variant = variant_of(strategy, trace);
    const auto start = [&](const char* name) {
        return std::async(std::launch::async, [&, name] { return &library.get(name, name, variant); });
    };
    PathKernels kernels{.strategy = strategy,
                        .scatters = trace.layer == Layer::picture && trace.integrator == Integrator::path};
    if (strategy.pipeline == Pipeline::megakernel) {
        kernels.first = start("megakernel").get();
        return kernels;
    }
    std::array builds{start("camera_rays"), start("shade_hits"), start("shadow_rays"), start("bounce_rays")};
    kernels.first = builds[0].get();
    kernels.shade = builds[1].get();
    kernels.shadow = builds[2].get();
    kernels.bounce = builds[3].get();
    return kernels;
}

Tracer::Tracer(const Context& context, const DeviceScene& scene, Queue& queue)
    : context_(context),
      scene_(scene),
      queue_(queue),
      capacity_(wave_capacity(context.device())),
      output_{context.create_buffer("the samples", capacity_ * sizeof(vec4)),
              context.create_buffer("the counters", (max_bounces + 2) * sizeof(gpu::Counters))} {
    queue.clear("set-up", output_.counters);
}

void Tracer::reserve_for(const PathKernels& kernels) {
    if (kernels.strategy.pipeline != Pipeline::wavefront || queues_) return;
    const auto queue_of = [&](size_t item) { return context_.create_buffer("the paths in flight", capacity_ * item); };
    queues_ = {.rays = {queue_of(sizeof(gpu::QueuedRay)), queue_of(sizeof(gpu::QueuedRay))},
               .paths = {queue_of(sizeof(gpu::QueuedPath)), queue_of(sizeof(gpu::QueuedPath))},
               .hits = queue_of(sizeof(gpu::Hit)),
               .shadow_rays = queue_of(sizeof(gpu::QueuedRay)),
               .shadow_light = queue_of(sizeof(vec4))};
}

std::vector<gpu::Wave> Tracer::plan(uint32_t pixels, uint32_t first_sample, uint32_t samples) const {
    const uint32_t run = divide_up(pixels / tile_pixels, divide_up(pixels, capacity_)) * tile_pixels;
    const uint32_t depth = capacity_ / run;
    std::vector<gpu::Wave> waves;
    for (uint32_t sample = 0; sample < samples; sample += depth) {
        for (uint32_t pixel = 0; pixel < pixels; pixel += run) {
            waves.push_back(
                {pixel, std::min(run, pixels - pixel), first_sample + sample, std::min(depth, samples - sample)});
        }
    }
    return waves;
}

void Tracer::trace(const PathKernels& kernels, CameraFeed& camera, const gpu::View& view, const gpu::Wave& wave) {
    camera.bind(*kernels.first, kernels.strategy.camera);
    if (kernels.strategy.pipeline == Pipeline::wavefront) return trace_wavefront(kernels, view, wave);
    kernels.first->with_from(1, scene_.buffers, scene_.lighting, view, wave, output_.counters, output_.samples);
    queue_.launch("megakernel", *kernels.first, wave.pixels * wave.samples, group_size_for(context_.device()));
}

void Tracer::trace_wavefront(const PathKernels& kernels, const gpu::View& view, const gpu::Wave& wave) {
    const Device& device = context_.device();
    const size_t count = wave.pixels * wave.samples, group = group_size_for(device);
    const auto& [rays, paths, hits, shadow_rays, shadow_light] = *queues_;
    const auto& [samples, counters] = output_;
    const auto& buffers = scene_.buffers;
    const auto& lighting = scene_.lighting;

    kernels.first->with_from(1, buffers, lighting, view, wave, counters, rays[0], paths[0], hits, samples);
    queue_.launch("camera rays", *kernels.first, count, group);
    for (uint32_t bounce = 0;; ++bounce) {
        const uint32_t now = bounce % 2, next = 1 - now;
        kernels.shade->with(buffers, lighting, view, wave, bounce, counters, rays[now], paths[now], hits, rays[next],
                            paths[next], shadow_rays, shadow_light, samples);
        queue_.launch("shade", *kernels.shade, count, group);
        if (bounce == view.bounces) return;

        kernels.shadow->with(buffers, lighting, bounce, counters, shadow_rays, shadow_light, samples);
        launch_stream(queue_, device, "shadow rays", *kernels.shadow, count);
        if (!kernels.scatters) return;

        kernels.bounce->with(buffers, lighting, bounce + 1, counters, rays[next], hits);
        launch_stream(queue_, device, "bounce rays", *kernels.bounce, count);
    }
}

}  // namespace rayscope

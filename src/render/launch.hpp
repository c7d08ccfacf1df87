#pragma once

#include <vector>

#include "compute/queue.hpp"
#include "render/strategy.hpp"
#include "render/view.hpp"
#include "shared/frame.h"

/// The shapes in which kernels are launched: the `workgroup` and `region` strategies.
namespace rayscope {

/// A launch with one work-item for each pixel, and maybe more around them.
struct PixelLaunch {
    Range range;
    glm::uvec2 shift{0};  ///< from a global id to its pixel in the image
};

struct WaveLaunch {
    gpu::Wave wave{};
    Range range;               ///< its third dimension is the wave's samples
    uint32_t camera_rays = 0;  ///< the paths that lie in the region
};

gpu::Window window_of(const Region& region);

/// What the film's buffers hold of the image.
Region film_region(const View& view, const Strategy& strategy);

PixelLaunch launch_over_region(const View& view, const Strategy& strategy);

/// Divides samples of the region into waves of at most `capacity` paths. A pixel gets its samples in order.
std::vector<WaveLaunch> plan_waves(const View& view, const Strategy& strategy, uint32_t capacity, uint32_t first_sample,
                                   uint32_t samples);

/// For a kernel that calls trace_stream: enough work-items to fill the device, which then take the rays between them.
Range stream_range(const Device& device, const Strategy& strategy, size_t most_rays);

}  // namespace rayscope

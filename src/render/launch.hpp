#pragma once

#include <algorithm>

#include "compute/queue.hpp"

/// The shapes in which kernels are launched.
namespace rayscope {

/// For a kernel with one work-item a ray or a pixel.
inline size_t group_size_for(const Device& device) {
    return std::min<size_t>(device.is_cpu ? 32 : 128, device.max_group_size);
}

/// For a kernel that calls trace_stream: enough work-items to fill the device, which then take the rays between them.
inline void launch_stream(Queue& queue, const Device& device, std::string_view label, const Kernel& kernel,
                          size_t most_rays) {
    const size_t resident = device.compute_units * (device.is_cpu ? 1 : 1536);
    queue.launch(label, kernel, std::min(resident, most_rays), device.is_cpu ? 1 : group_size_for(device));
}

}  // namespace rayscope

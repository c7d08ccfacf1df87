#pragma once

#include <functional>
#include <memory>

#include "core/large_vector.hpp"
#include "render/kernel_library.hpp"
#include "render/options.hpp"
#include "shared/lights.h"

namespace rayscope {

/// A scene as the kernels read it, and the kernels for it.
struct DeviceScene {
    std::shared_ptr<KernelLibrary> kernels;
    std::vector<Memory> buffers;  ///< with `lighting`, a kernel's SCENE_PARAMETERS
    gpu::Lighting lighting{};
    LargeVector<uint32_t> triangle_sources;  ///< PackedGeometry::sources
    std::vector<std::string> warnings;
};

/// `build_kernels` runs on another thread, while the BVH is built.
DeviceScene upload_scene(const Context& context, const Scene& scene, const RenderOptions& options,
                         const std::function<void(KernelLibrary&)>& build_kernels = {});

}  // namespace rayscope

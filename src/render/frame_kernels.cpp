#include "render/frame_kernels.hpp"

namespace rayscope {

std::vector<const Kernel*> FrameKernels::all() const {
    std::vector<const Kernel*> kernels{first,       shade,         secondary,      accumulate,
                                       meter_cells, meter_picture, show_in_buffer, show_in_image};
    std::erase(kernels, nullptr);
    return kernels;
}

FrameKernels frame_kernels(KernelLibrary& library, const Strategy& strategy, const TraceSettings& trace) {
    using Files = std::vector<std::string>;
    const Defines variant = variant_of(library.device(), strategy, trace);
    const bool is_wavefront = strategy.pipeline == Pipeline::wavefront;
    library.build(
        is_wavefront ? Files{"shade_hits", "secondary_rays", "camera_rays", "film"} : Files{"megakernel", "film"},
        variant);

    const auto alone = [&](const char* name) { return &library.get(name, name, variant); };
    const auto of_film = [&](const char* name) { return &library.get("film", name, variant); };
    return {.strategy = strategy,
            .scatters = trace.layer == Layer::picture && trace.integrator == Integrator::path,
            .first = alone(is_wavefront ? "camera_rays" : "megakernel"),
            .shade = is_wavefront ? alone("shade_hits") : nullptr,
            .secondary = is_wavefront ? alone("secondary_rays") : nullptr,
            .accumulate = of_film("accumulate"),
            .meter_cells = of_film("meter_cells"),
            .meter_picture = of_film("meter_picture"),
            .show_in_buffer = of_film("show_in_buffer"),
            .show_in_image = library.device().has_images ? of_film("show_in_image") : nullptr};
}

}  // namespace rayscope

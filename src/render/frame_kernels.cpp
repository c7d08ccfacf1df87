#include "render/frame_kernels.hpp"

#include <fmt/core.h>

#include <future>

namespace rayscope {

std::vector<const Kernel*> FrameKernels::all() const {
    std::vector<const Kernel*> kernels{first,       shade,         secondary,      accumulate,
                                       meter_cells, meter_picture, show_in_buffer, show_in_image,
                                       reproject,   smooth_light,  anti_alias,     stand_in_for_film};
    std::erase(kernels, nullptr);
    return kernels;
}

FrameKernels frame_kernels(KernelLibrary& library, const Strategy& strategy, const View& view) {
    using Files = std::vector<std::string>;
    const TraceSettings& trace = view.trace;
    const Defines variant = variant_of(library.device(), strategy, trace);
    const bool is_wavefront = strategy.pipeline == Pipeline::wavefront;
    // The denoiser has its own copy of the camera, so one build serves all routes.
    Defines for_denoiser = variant;
    for_denoiser.erase(fmt::format("CAMERA_ROUTE_{}", name_of(strategy.camera)));
    auto denoiser = std::async(view.denoises ? std::launch::async : std::launch::deferred, [&] {
        library.build(view.denoises ? Files{"reproject", "filter"} : Files{}, for_denoiser);
    });
    library.build(
        is_wavefront ? Files{"shade_hits", "secondary_rays", "camera_rays", "film"} : Files{"megakernel", "film"},
        variant);
    denoiser.get();

    const auto of_denoiser = [&](const char* file, const char* name) {
        return view.denoises ? &library.get(file, name, for_denoiser) : nullptr;
    };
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
            .show_in_image = library.device().has_images ? of_film("show_in_image") : nullptr,
            .reproject = of_denoiser("reproject", "reproject"),
            .smooth_light = of_denoiser("filter", "smooth_light"),
            .anti_alias = of_denoiser("filter", "anti_alias"),
            .stand_in_for_film = of_denoiser("filter", "stand_in_for_film")};
}

}  // namespace rayscope

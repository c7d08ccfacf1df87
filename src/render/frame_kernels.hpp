#pragma once

#include "render/kernel_library.hpp"
#include "render/view.hpp"

namespace rayscope {

/// The kernels of one strategy's frames. Those that it has no use for are null.
struct FrameKernels {
    Strategy strategy;
    bool scatters = true;     ///< whether paths go on after their first hit
    Kernel* first = nullptr;  ///< takes the camera: the megakernel, or the wavefront's camera rays
    Kernel* shade = nullptr;
    Kernel* secondary = nullptr;
    Kernel* accumulate = nullptr;
    Kernel* meter_cells = nullptr;
    Kernel* meter_picture = nullptr;
    Kernel* show_in_buffer = nullptr;
    Kernel* show_in_image = nullptr;
    Kernel* reproject = nullptr;
    Kernel* smooth_light = nullptr;
    Kernel* anti_alias = nullptr;
    Kernel* stand_in_for_film = nullptr;

    std::vector<const Kernel*> all() const;
};

/// Builds those that are missing.
FrameKernels frame_kernels(KernelLibrary& library, const Strategy& strategy, const View& view);

}  // namespace rayscope

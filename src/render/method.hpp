#pragma once

#include <cstdint>
#include <memory>

#include "render/strategy.hpp"

namespace rayscope {

class KernelLibrary;

/// One way to make a frame, and so one side of an experiment.
struct Method {
    Strategy strategy;
    std::shared_ptr<KernelLibrary> kernels;  ///< from Renderer::load_kernels; null for those that it started with
    bool profiles = true;                    ///< without events and API tracing, frames report no stages
    uint32_t delay_steps = 0;                ///< of work that is wasted on purpose

    bool operator==(const Method&) const = default;
};

inline constexpr std::string_view delay_stage = "planted delay";

}  // namespace rayscope

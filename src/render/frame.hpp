#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "compute/memory.hpp"
#include "compute/timing.hpp"
#include "render/strategy.hpp"
#include "scene/settings.hpp"

namespace rayscope {

/// Where a frame's RGBA8 sRGB pixels go, in rows from the top: nowhere but the renderer's own buffer, into a shared
/// image of at least the view's size, or into host memory (pinned, or the frame may block).
using FrameTarget = std::variant<std::monostate, Memory, std::span<std::byte>>;

struct FrameRequest {
    int samples = 1;                         ///< a pixel; 0 only shows the film again
    std::optional<DisplaySettings> display;  ///< without it the frame is not tone-mapped
    FrameTarget target;
    float undenoised_share = 0;  ///< of a denoised picture, so that it can give way to the converged one
    std::optional<ivec2> pick;   ///< a pixel to report on
};

/// What is seen in the middle of a pixel.
struct Picked {
    struct Surface {
        vec3 position{0};
        uint32_t material = 0;
        std::optional<uint32_t> instance;  ///< known to a renderer that has RenderOptions::movers
    };

    ivec2 pixel{0};
    vec4 value{0};  ///< of the film, as it is shown
    std::optional<Surface> surface;
};

/// What a finished frame did.
struct FrameReport {
    uint64_t number = 0;  ///< as Renderer::submit returned it
    Strategy strategy;
    std::vector<StageTime> stages;
    std::optional<double> device_ms;      ///< from its first command's start to its last one's end
    std::optional<double> device_end_ms;  ///< that end, on the device's clock
    uint64_t rays = 0;                    ///< counted by the kernels, shadow rays too
    uint64_t dropped_samples = 0;         ///< that were not finite
    uint32_t accumulated_samples = 0;     ///< a pixel, with this frame's
    std::optional<Picked> picked;
};

}  // namespace rayscope

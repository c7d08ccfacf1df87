#pragma once

#include <functional>

#include "render/renderer.hpp"

namespace rayscope {

struct StillTotals {
    uint64_t samples = 0;  ///< a pixel
    uint64_t rays = 0;
    uint64_t dropped_samples = 0;

    void operator+=(const StillTotals& more) {
        samples += more.samples;
        rays += more.rays;
        dropped_samples += more.dropped_samples;
    }
};

/// Hears how many samples a pixel each frame added. After a no, only the frame in flight is finished.
using KeepGoing = std::function<bool(uint32_t samples)>;

/// Gives each pixel of the renderer's view `samples` more.
StillTotals add_samples(Renderer& renderer, int samples, const KeepGoing& keep_going = {});

/// Renders `view` afresh until each pixel has `samples`.
StillTotals render_still(Renderer& renderer, const View& view, int samples, const KeepGoing& keep_going = {});

}  // namespace rayscope

#pragma once

#include "render/renderer.hpp"

/// Renders a picture to its end, in frames that keep the device busy.
namespace rayscope {

struct StillTotals {
    uint64_t samples = 0;  ///< per pixel
    uint64_t rays = 0;
    uint64_t dropped_samples = 0;

    void operator+=(const StillTotals& more) {
        samples += more.samples;
        rays += more.rays;
        dropped_samples += more.dropped_samples;
    }
};

/// Is called with the number of samples per pixel that each frame added. Once it returns false, no more frames are
/// submitted.
using KeepGoing = std::function<bool(uint32_t samples)>;

/// Adds `samples` to each pixel of the renderer's view, or fewer where its noise level is reached first.
StillTotals add_samples(Renderer& renderer, int samples, const KeepGoing& keep_going = {});

/// Renders `view` from an empty film until each pixel has `samples`.
StillTotals render_still(Renderer& renderer, const View& view, int samples, const KeepGoing& keep_going = {});

}  // namespace rayscope

#pragma once

#include <functional>

#include "render/renderer.hpp"

namespace rayscope {

struct StillTotals {
    uint64_t rays = 0;
    uint64_t dropped_samples = 0;
};

/// Renders `view` afresh until each pixel has `samples`. `progress` gets the share that is done.
StillTotals render_still(Renderer& renderer, const View& view, int samples,
                         const std::function<void(double)>& progress = {});

}  // namespace rayscope

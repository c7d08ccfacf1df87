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

/// The share of pixels that agree within `tolerance` of their value.
double agreeing_share(const FloatImage& a, const FloatImage& b, float tolerance = 1e-3f);

/// Two strategies may round differently. They give the same image if this share agrees, at one sample.
inline constexpr double same_image_share = 0.99;

}  // namespace rayscope

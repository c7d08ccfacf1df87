#pragma once

#include <functional>

#include "measure/experiment.hpp"
#include "measure/load.hpp"

namespace rayscope {

/// A and B.
using Sides = std::array<Method, 2>;

/// Gets the share that is done.
using Progress = std::function<void(double)>;

struct AbPlan {
    int blocks = default_blocks;
    std::optional<int> frames_a_run;  ///< by default, enough for a few milliseconds
    uint32_t seed = 0;
    Criteria criteria;
};

/// Throws an Error unless both give the same image.
void check_same_image(Renderer& renderer, const Load& load, const Sides& sides);

/// Brings the method to its steady state, and returns the time of a frame there.
double warm_up(Renderer& renderer, const Load& load, const Method& method);

/// Warms both sides up first.
AbResult run_ab(Renderer& renderer, const Load& load, const Sides& sides, const AbPlan& plan,
                const Progress& progress = {});

/// `method`, with wasted work that adds `share` to its frames.
Method slowed_by(double share, Renderer& renderer, const Load& load, Method method);

/// The frame's time with events and API tracing, over that without.
Comparison profiling_overhead(Renderer& renderer, const Load& load, const Method& method);

}  // namespace rayscope

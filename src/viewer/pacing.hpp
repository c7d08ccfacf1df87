#pragma once

#include <deque>

#include "core/math.hpp"

namespace rayscope::viewer {

/// Finds the picture size at which a frame takes a given time.
class Pacing {
public:
    static constexpr float least_scale = 1.0f / 16;

    /// `scale` serves until a frame has been timed.
    explicit Pacing(float scale) : scale_(scale) {}

    void record(ivec2 size, int samples, double ms);

    /// At most `full`. It ignores small changes of cost, since each new size blurs the picture a little.
    ivec2 size_for(ivec2 full, int samples, double target_ms);

private:
    std::deque<double> ms_a_sample_;
    float scale_;
};

}  // namespace rayscope::viewer

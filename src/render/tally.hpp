#pragma once

#include "image/image.hpp"
#include "render/sample_set.hpp"

namespace rayscope {

/// A film on the host: the mean of some of each pixel's samples.
struct Tally {
    SampleSet samples;
    FloatImage mean;

    /// For each pixel, how many of the samples were not finite, and PIXEL_IS_BACKGROUND. Empty if there were none, and
    /// the background is unknown.
    std::vector<uint32_t> dropped;

    /// Other samples of the same picture.
    void add(Tally more);

    bool has_dropped_samples() const;
};

}  // namespace rayscope

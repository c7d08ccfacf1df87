#pragma once

#include "tuning/frame_workload.hpp"

/// Measures the error of two sides of an A/B test whose pictures differ.
namespace rayscope {

/// A side is judged by its picture after this many frames.
inline constexpr int frames_for_error = 16;

struct SideOfTest {
    FrameSettings settings;
    Method method;
};

ByteImage picture_of_side(Renderer& renderer, const SideOfTest& side);

struct PictureErrors {
    int reference_samples = 0;
    ByteImage reference;
    std::array<ByteImage, 2> pictures;
    std::array<double, 2> of_sides{};  ///< the root mean square difference from the reference, in levels of a byte
};

/// The reference has the settings and the method of `base`, without a denoiser and with other random numbers.
PictureErrors measure_errors(Renderer& renderer, const SideOfTest& base, int reference_samples,
                             const std::array<SideOfTest, 2>& sides);

inline constexpr int difference_gain = 4;

/// The absolute difference in each channel, multiplied by `difference_gain`.
ByteImage difference_image(const ByteImage& a, const ByteImage& b);

}  // namespace rayscope

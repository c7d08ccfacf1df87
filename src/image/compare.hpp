#pragma once

#include "image/image.hpp"

namespace rayscope {

/// The share of pixels that agree within `tolerance` of their value.
double agreeing_share(const FloatImage& a, const FloatImage& b, float tolerance = 1e-3f);

/// Two strategies may round differently. They give the same image if this share agrees, at one sample.
inline constexpr double same_image_share = 0.99;

}  // namespace rayscope

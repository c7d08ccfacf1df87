#pragma once

#include "job/record.hpp"

/// What jobs and `merge` need in order to denoise a finished picture with the network.
namespace rayscope {

/// In the recipe of a region that was rendered with the denoiser's margin, this key has the region that was asked for.
inline constexpr const char* crop_key = "crop";

/// Whether the record has what the network needs. A picture that is denoised already has not.
bool has_features(const RenderRecord& record);

/// Replaces the record's picture with the denoised one.
void denoise(RenderRecord& record, PostProcessor& post_processor);

/// Cuts off the margin, if the record has one. Without it, the record can no longer be denoised.
void remove_margin(RenderRecord& record);

}  // namespace rayscope

#pragma once

#include "job/record.hpp"

/// What a job needs besides the renderer in order to stop at a noise level.
namespace rayscope {

/// The noise is judged in the picture, and tile by tile. So this view has the picture among its layers, and a region of
/// whole tiles, in which each pixel gets the same samples as in the full image.
View with_noise_level(View view, float level);

/// Takes the record of a view from with_noise_level back to the region and the layers of `requested`.
RenderRecord trimmed_to(const View& requested, RenderRecord record);

/// Sets the view's `noise_floor` and `noise_outlier` from a thumbnail of the full image. The floor is a tenth of the
/// median brightness. Without it, the deepest shadows would take the most samples, although their noise cannot be seen.
void measure_noise_scale(Renderer& renderer, View& view);

}  // namespace rayscope

#pragma once

#include "render/interface.hpp"
#include "shared/batch.h"
#include "shared/frame.h"

namespace rayscope {

/// The `view` that kernels get.
gpu::View pack_view(const View& view);

/// The record of `camera` as one of the view's cameras.
gpu::BatchView pack_batch_view(const View& view, const Camera& camera);

gpu::Camera pack_camera(const Camera& camera, ivec2 image_size);

}  // namespace rayscope

#include "render/view.hpp"

#include "core/error.hpp"
#include "image/image.hpp"

namespace rayscope {

void check_view(const View& view) {
    const ivec2 size = view.size;
    if (size.x < 1 || size.y < 1 || size.x > max_image_side || size.y > max_image_side) {
        throw UsageError("the size is {}x{}, and each side must be from 1 to {}", size.x, size.y, max_image_side);
    }
    if (view.denoises && (view.region || view.trace.layer != Layer::picture)) {
        throw UsageError("denoising needs the whole picture, and not a region or a layer");
    }
    const auto [origin, extent] = view.rendered_region();
    for (int axis = 0; axis < 2; ++axis) {
        if (origin[axis] < 0 || extent[axis] < 1 || extent[axis] > size[axis] - origin[axis]) {
            throw UsageError("the region {},{},{},{} does not lie within the {}x{} image", origin.x, origin.y, extent.x,
                             extent.y, size.x, size.y);
        }
    }
}

}  // namespace rayscope

#pragma once

#include <optional>

#include "scene/camera.hpp"
#include "scene/settings.hpp"

namespace rayscope {

/// A rectangle of pixels, from the top left.
struct Region {
    ivec2 origin{0};
    ivec2 size{0};

    bool operator==(const Region&) const = default;
};

/// What the film accumulates. Any change starts it afresh.
struct View {
    Camera camera;
    ivec2 size{0};  ///< of the full image
    std::optional<Region> region;
    TraceSettings trace;
    uint32_t first_sample = 0;
    bool denoises = false;  ///< the picture that is shown and read; needs the whole image and Layer::picture

    Region rendered_region() const { return region.value_or(Region{{0, 0}, size}); }
    bool operator==(const View&) const = default;
};

/// Throws a UsageError for a size out of range, or a region outside it.
void check_view(const View& view);

}  // namespace rayscope

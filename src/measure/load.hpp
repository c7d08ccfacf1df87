#pragma once

#include "render/renderer.hpp"

namespace rayscope {

/// The frames that are timed. Each uploads the camera, draws new samples and tone-maps.
struct Load {
    View view;
    DisplaySettings display;
    int samples = 1;  ///< a pixel and frame

    bool operator==(const Load&) const = default;
};

/// The host prepares a frame while the device works on the one before.
inline constexpr size_t timed_frames_in_flight = 2;

}  // namespace rayscope

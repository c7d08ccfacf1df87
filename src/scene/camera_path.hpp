#pragma once

#include <vector>

#include "scene/camera.hpp"

namespace rayscope {

struct CameraKey {
    float time = 0;  ///< seconds
    Camera camera;

    bool operator==(const CameraKey&) const = default;
};

/// Times rise.
using CameraPath = std::vector<CameraKey>;

/// Position and target follow a Catmull-Rom spline, and the rest changes linearly. The camera waits at the first and
/// the last key. An empty path gives the default camera.
Camera camera_at(const CameraPath& path, float seconds);

}  // namespace rayscope

#pragma once

#include <optional>
#include <string>

#include "core/math.hpp"
#include "scene/mount.hpp"

namespace rayscope {

struct Camera {
    std::string name;
    vec3 position{0, 0, 1};
    vec3 target{0};
    vec3 up{0, 1, 0};
    float fov = 40;                 ///< vertical, in degrees
    float orthographic_height = 0;  ///< of the view, in world units; 0 for perspective
    float aperture = 0;             ///< the lens's radius, in world units
    float focus_distance = 0;       ///< 0 focuses on the target
    float aspect = 0;               ///< width over height that the file asks for; 0 for any
    std::optional<Mount> mount;

    bool operator==(const Camera&) const = default;
};

/// Orthonormal, also where the camera looks along its `up`.
struct CameraAxes {
    vec3 right, up, forward;
};

CameraAxes axes_of(const Camera& camera);

/// The largest size in the camera's shape that fits in `room`.
ivec2 fitted_size(const Camera& camera, vec2 room);

/// A camera that shows all of `bounds` from the front, a little from the right and above.
Camera framing_camera(const Box& bounds, float aspect, float fov = Camera().fov);

}  // namespace rayscope

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/math.hpp"
#include "core/names.hpp"
#include "scene/animation_data.hpp"

namespace rayscope {

struct Camera {
    std::string name;
    vec3 position{0, 0, 1};
    vec3 target{0};
    vec3 up{0, 1, 0};
    float fov = 40;                 ///< vertical, in degrees
    float orthographic_height = 0;  ///< the height of the view in world units; 0 for perspective
    float aperture = 0;             ///< the lens's radius, in world units
    float focus_distance = 0;       ///< 0 focuses on the target
    float near_distance = 0;        ///< along the axis; the camera sees nothing that is nearer
    float aspect = 0;               ///< the ratio of width to height that the file asks for; 0 for any
    std::optional<Mount> mount;
    vec2 shift{0};  ///< of the image's centre from the axis, to the right and up, as a fraction of half the image
    float pixel_aspect = 1;  ///< the ratio of a pixel's width to its height
    Animator<Camera> animator;

    bool operator==(const Camera&) const = default;
};

/// The axes are orthonormal, even if the camera looks along its `up` vector.
struct CameraAxes {
    vec3 right, up, forward;
};

CameraAxes axes_of(const Camera& camera);

/// Half of the image's height: at distance 1 for a perspective camera, and in world units for an orthographic one.
float half_image_height(const Camera& camera);

/// The focus distance, or else the distance to the target.
float distance_in_focus(const Camera& camera);

/// A camera at this pose, which looks along its own -Z with +Y up. Throws an Error unless the matrix is finite, and
/// only rotates, translates and scales evenly.
Camera camera_with_pose(const glm::dmat4& to_world, glm::dvec3 world_offset);
glm::dmat4 pose_of(const Camera& camera, glm::dvec3 world_offset);

/// A pinhole camera's focal lengths and principal point, in pixels from the image's top left corner.
struct Intrinsics {
    glm::dvec2 focal_length{0};
    glm::dvec2 principal_point{0};
};

/// Throws an Error if they give no usable field of view.
void set_intrinsics(Camera& camera, const Intrinsics& intrinsics, ivec2 image_size);
Intrinsics intrinsics_of(const Camera& camera, ivec2 image_size);

/// The largest image size that has the camera's aspect ratio and fits in `room`.
ivec2 fitted_size(const Camera& camera, vec2 room);

/// A camera that shows all of `bounds` from the front, a little from the right and above.
Camera framing_camera(const Box& bounds, float aspect, float fov = Camera().fov);

/// The same from the direction in which `camera` looks. The bounds must have a size.
Camera fitted_to(const Box& bounds, float aspect, const Camera& camera);

/// Like framing_camera, but it shows all of `bounds` wherever it is turned about its target.
Camera orbiting_camera(const Box& bounds, float aspect, float fov = Camera().fov);

enum class Orbit { ring, sphere };

inline Names names_of(Orbit) {
    static constexpr std::string_view names[] = {"orbit", "sphere"};
    return names;
}

/// Turns a camera about its target. A ring starts with `start` and goes anticlockwise about its up direction, in equal
/// steps. A sphere is covered evenly from the top down, along a Fibonacci spiral.
std::vector<Camera> cameras_around(const Camera& start, Orbit orbit, size_t count);

struct CameraKey {
    float time = 0;  ///< seconds
    Camera camera;

    bool operator==(const CameraKey&) const = default;
};

/// The keys are in order of increasing time.
using CameraPath = std::vector<CameraKey>;

/// The position and the target follow Catmull-Rom splines, and the other values change linearly. The camera stands
/// still before the first key and after the last. An empty path gives the default camera.
Camera camera_at(const CameraPath& path, float seconds);

}  // namespace rayscope

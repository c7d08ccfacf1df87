#include "viewer/controls/camera_moves.hpp"

#include <glm/gtc/quaternion.hpp>

#include "scene/scene.hpp"

namespace rayscope::viewer {
namespace {

constexpr float pole_margin = 0.01f;  // radians
constexpr float dolly_step = 0.88f;

float reach_of(const Camera& camera) {
    return glm::distance(camera.position, camera.target);
}

/// Any closer and float coordinates no longer tell which way the camera looks.
float least_reach(vec3 place) {
    return std::max(1e-5f * max_component(glm::abs(place)), 1e-9f);
}

vec3 turned_gaze(const Camera& camera, vec2 radians) {
    const CameraAxes axes = axes_of(camera);
    const vec3 up = glm::normalize(camera.up);
    const float from_up = std::acos(std::clamp(glm::dot(axes.forward, up), -1.0f, 1.0f));
    const float pitch = std::clamp(from_up + radians.y, pole_margin, pi - pole_margin) - from_up;
    return glm::angleAxis(-radians.x, up) * glm::angleAxis(-pitch, axes.right) * axes.forward;
}

void shift(Camera& camera, vec3 offset) {
    const vec3 gaze = axes_of(camera).forward;
    camera.position += offset;
    camera.target += offset;
    const float least = least_reach(camera.position);
    if (reach_of(camera) < least) camera.target = camera.position + 10 * least * gaze;
}

}  // namespace

Camera levelled(Camera camera) {
    const CameraAxes axes = axes_of(camera);
    if (std::abs(axes.right.y) < 1e-4f && axes.up.y > pole_margin) camera.up = {0, 1, 0};
    return camera;
}

void orbit(Camera& camera, vec2 radians) {
    if (radians != vec2(0)) camera.position = camera.target - reach_of(camera) * turned_gaze(camera, radians);
}

void look(Camera& camera, vec2 radians) {
    if (radians != vec2(0)) camera.target = camera.position + reach_of(camera) * turned_gaze(camera, radians);
}

void pan(Camera& camera, vec2 heights) {
    if (heights == vec2(0)) return;
    const CameraAxes axes = axes_of(camera);
    const float height = camera.orthographic_height > 0 ? camera.orthographic_height
                                                        : 2 * reach_of(camera) * std::tan(glm::radians(camera.fov) / 2);
    shift(camera, height * (heights.y * axes.up - heights.x * axes.right));
}

void dolly(Camera& camera, float steps) {
    if (steps == 0) return;
    const auto scaled = [&](float length) {
        return std::clamp(length * std::pow(dolly_step, steps), 10 * least_reach(camera.target), max_coordinate);
    };
    if (camera.orthographic_height > 0) {
        camera.orthographic_height = scaled(camera.orthographic_height);
    } else {
        camera.position = camera.target - scaled(reach_of(camera)) * axes_of(camera).forward;
    }
}

void fly(Camera& camera, vec3 offset) {
    if (offset == vec3(0)) return;
    const CameraAxes axes = axes_of(camera);
    shift(camera, offset.x * axes.right + offset.y * glm::normalize(camera.up) + offset.z * axes.forward);
}

float flying_speed(const Box& bounds, const Camera& camera) {
    // The second limit keeps a vast floor from setting the pace for the small things on it.
    const float diagonal = bounds.empty() ? 0 : glm::length(bounds.size());
    return diagonal > 0 ? std::min(0.2f * diagonal, reach_of(camera)) : reach_of(camera);
}

}  // namespace rayscope::viewer

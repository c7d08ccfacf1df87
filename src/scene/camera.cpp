#include "scene/camera.hpp"

namespace rayscope {

CameraAxes axes_of(const Camera& camera) {
    const glm::dvec3 forward = glm::normalize(glm::dvec3(camera.target) - glm::dvec3(camera.position));
    glm::dvec3 right = glm::cross(forward, glm::normalize(glm::dvec3(camera.up)));
    if (glm::length(right) < 1e-6) {
        right = glm::cross(forward, std::abs(forward.z) < 0.9 ? glm::dvec3(0, 0, -1) : glm::dvec3(0, 1, 0));
    }
    right = glm::normalize(right);
    return {right, glm::cross(right, forward), forward};
}

ivec2 fitted_size(const Camera& camera, vec2 room) {
    if (camera.aspect > 0) room = glm::min(room, vec2(room.y * camera.aspect, room.x / camera.aspect));
    return glm::max(glm::round(room), 1.0f);
}

Camera framing_camera(const Box& bounds, float aspect, float fov) {
    Camera camera{.fov = fov};
    if (bounds.empty() || max_component(bounds.size()) == 0) return camera;

    const vec3 back = glm::normalize(vec3(0.35f, 0.25f, 1));
    const CameraAxes axes = axes_of({.position = back});
    constexpr float filled_share = 0.9f;
    const float tan_y = filled_share * std::tan(glm::radians(fov) / 2);
    float distance = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const vec3 offset = bounds.size() * (vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5f);
        const float reach =
            std::max(std::abs(glm::dot(offset, axes.right)) / aspect, std::abs(glm::dot(offset, axes.up)));
        distance = std::max(distance, reach / tan_y + glm::dot(offset, back));
    }
    camera.target = bounds.center();
    camera.position = camera.target + distance * back;
    return camera;
}

}  // namespace rayscope

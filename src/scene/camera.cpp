#include "scene/camera.hpp"

#include "core/error.hpp"
#include "scene/animation_data.hpp"
#include "scene/geometry.hpp"
#include "scene/transforms.hpp"
#include "scene/world_offset.hpp"

namespace rayscope {
namespace {

glm::dvec3 velocity_at_key(const CameraPath& path, size_t key, vec3 Camera::*point) {
    const CameraKey &before = path[key - (key > 0 ? 1 : 0)], &after = path[std::min(key + 1, path.size() - 1)];
    // If two neighbouring keys have the same point, the velocity is zero, so that the point stays still between them.
    for (const CameraKey* neighbour : {&before, &after}) {
        if (neighbour != &path[key] && neighbour->camera.*point == path[key].camera.*point) return glm::dvec3(0);
    }
    return glm::dvec3(after.camera.*point - before.camera.*point) / static_cast<double>(after.time - before.time);
}

}  // namespace

float distance_in_focus(const Camera& camera) {
    return camera.focus_distance > 0 ? camera.focus_distance : glm::distance(camera.position, camera.target);
}

CameraAxes axes_of(const Camera& camera) {
    const glm::dvec3 forward = glm::normalize(glm::dvec3(camera.target) - glm::dvec3(camera.position));
    glm::dvec3 right = glm::cross(forward, glm::normalize(glm::dvec3(camera.up)));
    if (glm::length(right) < 1e-6) {
        right = glm::cross(forward, std::abs(forward.z) < 0.9 ? glm::dvec3(0, 0, -1) : glm::dvec3(0, 1, 0));
    }
    right = glm::normalize(right);
    return {right, glm::cross(right, forward), forward};
}

float half_image_height(const Camera& camera) {
    return camera.orthographic_height > 0 ? camera.orthographic_height / 2 : std::tan(glm::radians(camera.fov) / 2);
}

Camera camera_with_pose(const glm::dmat4& to_world, glm::dvec3 world_offset) {
    check_affine(to_world);
    const glm::dmat3 axes = glm::dmat3(to_world) / glm::length(glm::dvec3(to_world[2]));
    const glm::dmat3 products = glm::transpose(axes) * axes;
    // Files round their matrices to a few digits.
    for (int i = 0; i < 3; ++i) {
        if (!(glm::distance(products[i], glm::dmat3(1)[i]) < 0.02))
            throw Error("its axes must be perpendicular and of one length");
    }
    if (glm::determinant(axes) < 0)
        throw Error("it mirrors; the camera must look along its -Z, with +X right and +Y up");
    const vec3 position = to_scene_space(to_world[3], world_offset);
    if (!is_usable(2.0f * position)) throw Error("its position is beyond {:g}", max_coordinate / 2);
    // A target that is near the position would lose the direction to rounding.
    const double distance = std::max(glm::length(position), 1.0f);
    return {.position = position, .target = glm::dvec3(position) - distance * axes[2], .up = axes[1]};
}

glm::dmat4 pose_of(const Camera& camera, glm::dvec3 world_offset) {
    const auto [right, up, forward] = axes_of(camera);
    return compose_in_doubles(to_file_space(camera.position, world_offset), mat3(right, up, -forward), glm::dvec3(1));
}

void set_intrinsics(Camera& camera, const Intrinsics& intrinsics, ivec2 image_size) {
    const auto [focal_length, principal_point] = intrinsics;
    const glm::dvec2 half_size = 0.5 * glm::dvec2(image_size), shift = 1.0 - principal_point / half_size;
    const glm::dvec2 fov = glm::degrees(
        2.0 * glm::dvec2(std::atan2(half_size.x, focal_length.x), std::atan2(half_size.y, focal_length.y)));
    for (int axis = 0; axis < 2; ++axis) {
        if (!(fov[axis] >= 1e-4 && fov[axis] < 179.9))
            throw Error("{:g} is no usable focal length", focal_length[axis]);
        if (!(std::abs(shift[axis]) <= 1e4)) throw Error("{:g} is no usable principal point", principal_point[axis]);
    }
    camera.fov = fov.y;
    camera.pixel_aspect = focal_length.y / focal_length.x;
    camera.shift = {shift.x, -shift.y};
}

Intrinsics intrinsics_of(const Camera& camera, ivec2 image_size) {
    const glm::dvec2 half_size = 0.5 * glm::dvec2(image_size);
    const double focal_length = half_size.y / std::tan(glm::radians<double>(camera.fov) / 2);
    return {{focal_length / camera.pixel_aspect, focal_length},
            half_size * (1.0 - glm::dvec2(camera.shift.x, -camera.shift.y))};
}

ivec2 fitted_size(const Camera& camera, vec2 room) {
    if (camera.aspect > 0) room = glm::min(room, vec2(room.y * camera.aspect, room.x / camera.aspect));
    return glm::max(glm::round(room), 1.0f);
}

namespace {

Camera framed_from(vec3 back, const CameraAxes& axes, const Box& bounds, float aspect, Camera camera) {
    constexpr float filled_fraction = 0.9f;
    const float tan_y = filled_fraction * std::tan(glm::radians(camera.fov) / 2);
    float distance = 0, half_height = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const vec3 offset = bounds.size() * (vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5f);
        const float extent =
            std::max(std::abs(glm::dot(offset, axes.right)) / aspect, std::abs(glm::dot(offset, axes.up)));
        distance = std::max(distance, extent / tan_y + glm::dot(offset, back));
        half_height = std::max(half_height, extent / filled_fraction);
    }
    if (camera.orthographic_height > 0) camera.orthographic_height = 2 * half_height;
    camera.target = bounds.center();
    camera.position = camera.target + distance * back;
    return camera;
}

}  // namespace

Camera framing_camera(const Box& bounds, float aspect, float fov) {
    Camera camera{.fov = fov};
    if (bounds.empty() || max_component(bounds.size()) == 0) return camera;

    const vec3 back = glm::normalize(vec3(0.35f, 0.25f, 1));
    return framed_from(back, axes_of({.position = back}), bounds, aspect, camera);
}

Camera fitted_to(const Box& bounds, float aspect, const Camera& camera) {
    const CameraAxes axes = axes_of(camera);
    return framed_from(-axes.forward, axes, bounds, aspect, camera);
}

Camera orbiting_camera(const Box& bounds, float aspect, float fov) {
    Camera camera = framing_camera(bounds, aspect, fov);
    if (bounds.empty() || max_component(bounds.size()) == 0) return camera;
    const float half_angle = std::atan(std::min(aspect, 1.0f) * half_image_height(camera));
    const float distance = 0.5f * glm::length(bounds.size()) / std::sin(half_angle);
    camera.position = camera.target - distance * axes_of(camera).forward;
    return camera;
}

std::vector<Camera> cameras_around(const Camera& start, Orbit orbit, size_t count) {
    const glm::dvec3 up = glm::normalize(glm::dvec3(start.up)), right = axes_of(start).right,
                     front = glm::cross(right, up);
    const glm::dvec3 offset = glm::dvec3(start.position) - glm::dvec3(start.target);
    std::vector<Camera> cameras(count, start);
    for (size_t i = orbit == Orbit::ring ? 1 : 0; i < count; ++i) {
        const bool is_ring = orbit == Orbit::ring;
        const double turn = 2 * std::numbers::pi * (is_ring ? static_cast<double>(i) / count : i / std::numbers::phi);
        const double height = is_ring ? glm::dot(offset, up) : glm::length(offset) * (1 - (2.0 * i + 1) / count);
        const double radius = std::sqrt(std::max(glm::dot(offset, offset) - height * height, 0.0));
        cameras[i].position =
            glm::dvec3(start.target) + height * up + radius * (std::cos(turn) * front + std::sin(turn) * right);
    }
    return cameras;
}

Camera camera_at(const CameraPath& path, float seconds) {
    if (path.empty()) return {};
    if (!(seconds > path.front().time)) return path.front().camera;
    if (seconds >= path.back().time) return path.back().camera;

    const size_t next = std::ranges::upper_bound(path, seconds, {}, &CameraKey::time) - path.begin();
    const Camera &from = path[next - 1].camera, &to = path[next].camera;
    const double interval = path[next].time - path[next - 1].time, t = (seconds - path[next - 1].time) / interval;
    Camera camera = from;
    for (const auto point : {&Camera::position, &Camera::target}) {
        const vec3 position = hermite(glm::dvec3(from.*point), interval * velocity_at_key(path, next - 1, point),
                                      glm::dvec3(to.*point), interval * velocity_at_key(path, next, point), t);
        camera.*point = clamped_point(position, max_coordinate);
    }
    if (camera.position == camera.target) return from;

    if (const vec3 up = glm::mix(from.up, to.up, t); up != vec3(0)) camera.up = up;
    camera.fov = glm::mix(from.fov, to.fov, t);
    camera.aperture = glm::mix(from.aperture, to.aperture, t);
    camera.near_distance = glm::mix(from.near_distance, to.near_distance, t);
    if (from.orthographic_height > 0 && to.orthographic_height > 0) {
        camera.orthographic_height = glm::mix(from.orthographic_height, to.orthographic_height, t);
    }
    if (from.focus_distance > 0 || to.focus_distance > 0) {
        camera.focus_distance = glm::mix(distance_in_focus(from), distance_in_focus(to), t);
    }
    return camera;
}

}  // namespace rayscope

#pragma once

#include <glm/mat3x2.hpp>

#include "core/math.hpp"

namespace rayscope::import {

/// Cosine and sine, exact at multiples of 90 degrees, so that walls meet and seams close.
inline vec2 circle_point(double degrees) {
    const double radians = glm::radians(std::remainder(degrees, 360));
    const glm::dvec2 point(std::cos(radians), std::sin(radians));
    return std::fmod(degrees, 90) == 0 ? glm::round(point) : point;
}

/// Scales, then rotates, then translates.
inline mat4 compose(vec3 translation, const mat3& rotation, vec3 scale) {
    return {vec4(rotation[0] * scale.x, 0), vec4(rotation[1] * scale.y, 0), vec4(rotation[2] * scale.z, 0),
            vec4(translation, 1)};
}

/// As KHR_texture_transform: scales, rotates anticlockwise by `radians` where V runs down, then offsets.
inline glm::mat3x2 uv_transform(vec2 offset, float radians, vec2 scale) {
    const float cosine = std::cos(radians), sine = std::sin(radians);
    return {vec2(cosine, -sine) * scale.x, vec2(sine, cosine) * scale.y, offset};
}

/// Turns normals as `linear` turns their surface, and has a value where the inverse has none.
inline glm::dmat3 cofactors(const glm::dmat3& linear) {
    return {glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]), glm::cross(linear[0], linear[1])};
}

/// Of two unit vectors.
inline float angle_between(vec3 a, vec3 b) {
    return std::acos(std::clamp(glm::dot(a, b), -1.0f, 1.0f));
}

/// Of unit length, or zero where `v` has no direction.
inline vec3 unit_or_zero(glm::dvec3 v) {
    const double length = glm::length(v);
    return length > 0 && std::isfinite(length) ? vec3(v / length) : vec3(0);
}

}  // namespace rayscope::import

#pragma once

#include "core/math.hpp"

namespace rayscope {

/// Scales, then rotates, then translates.
inline mat4 compose(vec3 translation, const mat3& rotation, vec3 scale) {
    return {vec4(rotation[0] * scale.x, 0), vec4(rotation[1] * scale.y, 0), vec4(rotation[2] * scale.z, 0),
            vec4(translation, 1)};
}

/// Turns normals as `linear` turns their surface, and has a value where the inverse has none.
inline glm::dmat3 cofactors(const glm::dmat3& linear) {
    return {glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]), glm::cross(linear[0], linear[1])};
}

/// Of unit length, or zero where `v` has no direction. A unit vector keeps its bits.
inline vec3 unit_or_zero(glm::dvec3 v) {
    constexpr double rounding = 2e-7;
    const double length = glm::length(v);
    if (std::abs(length - 1) < rounding) return v;
    return length > 0 && std::isfinite(length) ? vec3(v / length) : vec3(0);
}

/// With each coordinate within `limit`, and 0 for NaN.
inline vec3 clamped_point(vec3 point, float limit) {
    return glm::clamp(glm::mix(point, vec3(0), glm::isnan(point)), -limit, limit);
}

/// Cameras and lights point along their node's -Z.
inline vec3 forward_of(const mat4& transform) {
    return unit_or_zero(-vec3(transform[2]));
}

/// What a linear map makes of a solid.
enum class Outcome { solid, flat, nothing };

Outcome outcome_of(const glm::dmat3& linear);

/// How far along each axis `transform` can take a point that is within `reach` of the origin along each.
inline vec3 transformed_reach(const mat4& transform, vec3 reach) {
    const mat3 magnitudes(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2]));
    return magnitudes * reach + glm::abs(vec3(transform[3]));
}

bool stays_in_range(const mat4& transform, vec3 reach);

/// A transform that an instance may have, for a mesh within `reach` of its origin. What is flat gets a little
/// thickness, and what has collapsed or reaches beyond max_coordinate becomes too small to see.
mat4 usable_transform(mat4 transform, vec3 reach);

}  // namespace rayscope

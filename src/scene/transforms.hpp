#pragma once

#include "core/math.hpp"

namespace rayscope {

/// Scales, then rotates, then translates.
inline mat4 compose(vec3 translation, const mat3& rotation, vec3 scale) {
    return {vec4(rotation[0] * scale.x, 0), vec4(rotation[1] * scale.y, 0), vec4(rotation[2] * scale.z, 0),
            vec4(translation, 1)};
}

/// The cofactor matrix transforms normals in the way that `linear` transforms their surface. It is proportional to the
/// inverse transpose, but exists even if the matrix has no inverse.
inline glm::dmat3 cofactors(const glm::dmat3& linear) {
    return {glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]), glm::cross(linear[0], linear[1])};
}

/// Normalises `v`, or returns zero if it has no direction. A vector that already has length 1 is returned unchanged.
inline vec3 unit_or_zero(glm::dvec3 v) {
    constexpr double rounding = 2e-7;
    const double length = glm::length(v);
    if (std::abs(length - 1) < rounding) return v;
    return length > 0 && std::isfinite(length) ? vec3(v / length) : vec3(0);
}

/// Clamps each coordinate to the range from -limit to limit, and replaces NaN by 0.
inline vec3 clamped_point(vec3 point, float limit) {
    return glm::clamp(glm::mix(point, vec3(0), glm::isnan(point)), -limit, limit);
}

/// Cameras and lights point along their node's -Z.
inline vec3 forward_of(const mat4& transform) {
    return unit_or_zero(-vec3(transform[2]));
}

/// Throws an Error unless the matrix is finite and its last row is 0, 0, 0, 1.
void check_affine(const glm::dmat4& matrix);

/// Whether a linear map keeps a solid's volume, flattens it into a plane, or collapses it to a line or a point. A map
/// that is too nearly flat to be inverted in floats counts as flat.
enum class Rank { full, flat, degenerate };

Rank rank_of(const glm::dmat3& linear);

/// Given a bound on the absolute value of each coordinate of some points, returns such a bound for the transformed
/// points.
inline vec3 transformed_extent(const mat4& transform, vec3 extent) {
    const mat3 magnitudes(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2]));
    return magnitudes * extent + glm::abs(vec3(transform[3]));
}

bool stays_in_range(const mat4& transform, vec3 extent);

/// Returns the transform, changed if necessary so that an instance of a mesh with this `extent` may have it. A flat
/// transform gets a little thickness. One that has collapsed, or reaches beyond max_coordinate, makes the mesh too
/// small to see.
mat4 usable_transform(mat4 transform, vec3 extent);

}  // namespace rayscope

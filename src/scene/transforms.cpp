#include "scene/transforms.hpp"

#include "core/error.hpp"
#include "scene/geometry.hpp"

namespace rayscope {
namespace {

double squared_norm(const glm::dmat3& m) {
    return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]);
}

/// Makes a flat map invertible by giving its result a little thickness. The cofactor matrix of a flat map takes the
/// direction that the map loses to the normal of the plane that remains, so a small multiple of it is added.
mat3 thickened(const glm::dmat3& linear) {
    constexpr double thickness = 1e-5;
    const glm::dmat3 cofactor = cofactors(linear);
    const double step = thickness * std::sqrt(squared_norm(linear) / squared_norm(cofactor));
    return linear + cofactor * (glm::determinant(linear) < 0 ? -step : step);
}

}  // namespace

void check_affine(const glm::dmat4& matrix) {
    for (int column = 0; column < 4; ++column) {
        if (!glm::all(glm::lessThanEqual(glm::abs(matrix[column]), glm::dvec4(2 * max_coordinate)))) {
            throw Error("it has a number that is not finite or is beyond {:g}", max_coordinate);
        }
        // A matrix that was inverted in floats may be a little off.
        if (std::abs(matrix[column].w - (column == 3 ? 1 : 0)) > 1e-4) throw Error("its last row must be 0, 0, 0, 1");
    }
}

Rank rank_of(const glm::dmat3& linear) {
    // This estimates the singular values s1 >= s2 >= s3 without computing them. The matrix's norm is about s1, the norm
    // of its cofactors about s1 * s2, and its determinant s1 * s2 * s3. The map is flat if s3 / s1 is tiny, and
    // degenerate if s2 / s1 or s1 itself is. The comparisons use the squares of these values.
    const glm::dmat3 cofactor = cofactors(linear);
    const double length = squared_norm(linear), area = squared_norm(cofactor),
                 volume = glm::dot(linear[0], cofactor[0]);
    constexpr double smallest = 1e-12, flattest_invertible_in_float = 1e-6;
    if (!(length >= smallest * smallest && area > smallest * smallest * length * length)) return Rank::degenerate;
    const bool flat = volume * volume <= flattest_invertible_in_float * flattest_invertible_in_float * area * length;
    return flat ? Rank::flat : Rank::full;
}

bool stays_in_range(const mat4& transform, vec3 extent) {
    return is_usable(transformed_extent(transform, glm::max(extent, 1.0f)));
}

mat4 usable_transform(mat4 transform, vec3 extent) {
    Rank rank = rank_of(mat3(transform));
    if (rank == Rank::flat) {
        transform = compose(transform[3], thickened(mat3(transform)), vec3(1));
        rank = rank_of(mat3(transform));
    }
    if (rank == Rank::full && stays_in_range(transform, extent)) {
        return compose(transform[3], mat3(transform), vec3(1));
    }
    // This scale is too small to see, but its determinant is still a normal float.
    constexpr float tiny = 1e-9f;
    return compose(clamped_point(transform[3], max_coordinate / 2), mat3(1), vec3(tiny));
}

}  // namespace rayscope

#include "scene/transforms.hpp"

#include "scene/geometry.hpp"

namespace rayscope {
namespace {

double squared_norm(const glm::dmat3& m) {
    return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]);
}

/// The cofactors of a flat map take the direction that it loses to the normal of what is left.
mat3 thickened(const glm::dmat3& linear) {
    constexpr double thickness = 1e-5;
    const glm::dmat3 across = cofactors(linear);
    const double step = thickness * std::sqrt(squared_norm(linear) / squared_norm(across));
    return linear + across * (glm::determinant(linear) < 0 ? -step : step);
}

}  // namespace

Outcome outcome_of(const glm::dmat3& linear) {
    // The norm, the cofactors' norm and the determinant are near the products of the first one, two and three singular
    // values. All are squared here.
    const glm::dmat3 across = cofactors(linear);
    const double length = squared_norm(linear), area = squared_norm(across), volume = glm::dot(linear[0], across[0]);
    constexpr double least = 1e-12, flattest_invertible_in_float = 1e-6;
    if (!(length >= least * least && area > least * least * length * length)) return Outcome::nothing;
    const bool flat = volume * volume <= flattest_invertible_in_float * flattest_invertible_in_float * area * length;
    return flat ? Outcome::flat : Outcome::solid;
}

bool stays_in_range(const mat4& transform, vec3 reach) {
    return is_usable(transformed_reach(transform, glm::max(reach, 1.0f)));
}

mat4 usable_transform(mat4 transform, vec3 reach) {
    Outcome outcome = outcome_of(mat3(transform));
    if (outcome == Outcome::flat) {
        transform = compose(transform[3], thickened(mat3(transform)), vec3(1));
        outcome = outcome_of(mat3(transform));
    }
    if (outcome == Outcome::solid && stays_in_range(transform, reach)) {
        return compose(transform[3], mat3(transform), vec3(1));
    }
    // Its determinant is still a normal float.
    constexpr float tiny = 1e-9f;
    return compose(clamped_point(transform[3], max_coordinate / 2), mat3(1), vec3(tiny));
}

}  // namespace rayscope

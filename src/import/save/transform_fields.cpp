#include <fmt/core.h>

#include "import/save/fields.hpp"
#include "import/save/literals.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

/// Of a float, with room for a few operations.
constexpr double linear_rounding = 2.5e-7;

vec3 rounded_within(glm::dvec3 values, glm::dvec3 slack) {
    vec3 rounded;
    for (int i = 0; i < 3; ++i) {
        rounded[i] = shortest_number(values[i], [&](float number) { return std::abs(number - values[i]) <= slack[i]; });
    }
    return rounded;
}

/// The degrees for rotation_of. Of the two ways to make a rotation, the one that turns less.
glm::dvec3 angles_of(const glm::dmat3& rotation) {
    const double cosine = std::hypot(rotation[0].x, rotation[0].y), y = std::atan2(-rotation[0].z, cosine);
    if (cosine < linear_rounding) return glm::degrees(glm::dvec3(std::atan2(-rotation[2].y, rotation[1].y), y, 0));
    const glm::dvec3 one =
        glm::degrees(glm::dvec3(std::atan2(rotation[1].z, rotation[2].z), y, std::atan2(rotation[0].y, rotation[0].x)));
    const glm::dvec3 other(std::remainder(one.x + 180, 360), std::remainder(180 - one.y, 360),
                           std::remainder(one.z + 180, 360));
    return glm::length(other) < glm::length(one) ? other : one;
}

}  // namespace

Fields fields_of(const glm::dmat4& transform, double slack) {
    const glm::dmat3 linear(transform);
    const glm::dvec3 lengths(glm::length(linear[0]), glm::length(linear[1]), glm::length(linear[2]));
    const glm::dvec3 exact_scale = lengths * glm::dvec3(glm::determinant(linear) < 0 ? -1 : 1, 1, 1);
    const vec3 scale = rounded_within(exact_scale, linear_rounding * lengths);
    const vec3 angles =
        rounded_within(angles_of({linear[0] / exact_scale.x, linear[1] / exact_scale.y, linear[2] / exact_scale.z}),
                       glm::dvec3(glm::degrees(linear_rounding)));
    const vec3 translation = rounded_within(transform[3], glm::dvec3(slack));

    const glm::dmat3 rebuilt(compose(vec3(0), rotation_of(angles), scale));
    bool is_sheared = false;
    for (int i = 0; i < 3; ++i)
        is_sheared |= !(glm::distance(rebuilt[i], linear[i]) <= 3 * linear_rounding * lengths[i]);
    if (!is_sheared) {
        return {{"scale", compact_literal(scale), scale == vec3(1), "rotate"},
                {"rotate", vector_literal(angles), angles == vec3(0), "scale"},
                {"translate", vector_literal(translation), translation == vec3(0)},
                {"matrix"}};
    }
    const auto row = [&](int i) {
        const vec3 numbers = rounded_within(glm::transpose(linear)[i], lengths * (linear_rounding / 8));
        return fmt::format("[{}, {}, {}, {}]", number_literal(numbers.x), number_literal(numbers.y),
                           number_literal(numbers.z), number_literal(translation[i]));
    };
    return {{"scale"}, {"rotate"}, {"translate"}, {"matrix", fmt::format("[{}, {}, {}]", row(0), row(1), row(2))}};
}

}  // namespace rayscope::import

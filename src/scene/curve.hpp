#pragma once

#include <memory>
#include <vector>

#include "core/math.hpp"

namespace rayscope {

enum class Interpolation { step, linear, cubic_spline };

/// Values over time, as glTF's animation samplers define them. Before the first key and after the last, they hold.
struct Curve {
    using Numbers = std::shared_ptr<const std::vector<float>>;

    Numbers times;   ///< at least one, and none falls
    Numbers values;  ///< a key of a cubic spline has three: in-tangent, value and out-tangent
    Interpolation interpolation = Interpolation::linear;

    explicit operator bool() const { return times != nullptr; }
    size_t values_a_key() const { return interpolation == Interpolation::cubic_spline ? 3 : 1; }
};

vec3 vector_at(const Curve& curve, float seconds);

/// A quaternion (x, y, z, w) of any length. Linear keys are joined by the shorter arc, at constant speed.
vec4 rotation_at(const Curve& curve, float seconds);

/// As many as each of the curve's values has.
std::vector<float> numbers_at(const Curve& curve, float seconds);

}  // namespace rayscope

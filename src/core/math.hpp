#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace rayscope {

using glm::ivec2, glm::ivec3, glm::uvec3, glm::vec2, glm::vec3, glm::vec4;
using glm::mat3, glm::mat4;

inline constexpr float pi = std::numbers::pi_v<float>;
inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// This limit leaves room for sums and products of radiances to stay finite in a float.
inline constexpr float max_radiance = 1e20f;

inline float max_component(vec3 v) {
    return std::max({v.x, v.y, v.z});
}

inline float min_component(vec3 v) {
    return std::min({v.x, v.y, v.z});
}

inline float mean_component(vec3 v) {
    return (v.x + v.y + v.z) / 3;
}

inline bool is_finite(vec3 v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

inline vec3 transform_point(const mat4& matrix, vec3 point) {
    return {matrix * vec4(point, 1)};
}

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
    return (value + divisor - 1) / divisor;
}

/// An axis-aligned box, empty until it is grown.
struct Box {
    vec3 min{infinity};
    vec3 max{-infinity};

    void grow(vec3 point) { grow(Box{point, point}); }
    void grow(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }
    bool operator==(const Box&) const = default;

    bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
    vec3 center() const { return 0.5f * (min + max); }
    vec3 size() const { return max - min; }
    float half_area() const {
        const vec3 s = glm::max(size(), vec3(0));
        return s.x * s.y + s.y * s.z + s.z * s.x;
    }
};

inline Box merged(Box a, const Box& b) {
    a.grow(b);
    return a;
}

inline Box intersection(const Box& a, const Box& b) {
    return {glm::max(a.min, b.min), glm::min(a.max, b.max)};
}

/// The box around the transformed corners of `box`.
inline Box transform_box(const mat4& matrix, const Box& box) {
    Box result;
    if (box.empty()) return result;
    for (int corner = 0; corner < 8; ++corner) {
        result.grow(
            transform_point(matrix, glm::mix(box.min, box.max, glm::bvec3(corner & 1, corner & 2, corner & 4))));
    }
    return result;
}

}  // namespace rayscope

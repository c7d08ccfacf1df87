#include "import/polygon.hpp"

#include <numeric>

#include "import/limits.hpp"

namespace rayscope::import {
namespace {

/// A polygon seen from its front.
struct Outline {
    std::span<const vec3> corners;
    glm::dvec3 normal;

    /// Positive where the way from a through b to c turns left.
    double turn(uint32_t a, uint32_t b, uint32_t c) const {
        const glm::dvec3 origin = corners[a];
        return glm::dot(glm::cross(glm::dvec3(corners[b]) - origin, glm::dvec3(corners[c]) - origin), normal);
    }

    /// A corner at the place of one of the triangle's is outside it: a hole is joined to its outline so.
    bool covers(uvec3 triangle, uint32_t corner) const {
        for (int i = 0; i < 3; ++i) {
            if (corners[corner] == corners[triangle[i]] || turn(triangle[i], triangle[(i + 1) % 3], corner) < 0) {
                return false;
            }
        }
        return true;
    }
};

/// Meisters 1975, "Polygons Have Ears". Only a corner that does not turn left can spoil an ear.
void clip_ears(const Outline& outline, const std::vector<uint32_t>& dents, std::vector<uvec3>& triangles) {
    std::vector<uint32_t> ring(outline.corners.size());
    std::iota(ring.begin(), ring.end(), 0);
    std::vector<bool> clipped(ring.size());
    // An outline that crosses itself may have no ear, and is then cut anyhow.
    bool hopeless = false;
    for (size_t at = 1, failures = 0; ring.size() >= 3; at = (at + 1) % ring.size()) {
        const uvec3 ear(ring[(at + ring.size() - 1) % ring.size()], ring[at], ring[(at + 1) % ring.size()]);
        const auto spoils = [&](uint32_t dent) { return !clipped[dent] && outline.covers(ear, dent); };
        if (hopeless || (outline.turn(ear.x, ear.y, ear.z) > 0 && std::ranges::none_of(dents, spoils))) {
            triangles.push_back(ear);
            clipped[ear.y] = true;
            ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(at));
            failures = 0;
        } else {
            hopeless = ++failures >= ring.size();
        }
    }
}

}  // namespace

glm::dvec3 area_vector(std::span<const vec3> corners) {
    glm::dvec3 sum(0);
    const glm::dvec3 origin = corners[0];
    for (size_t i = 2; i < corners.size(); ++i) {
        sum += glm::cross(glm::dvec3(corners[i - 1]) - origin, glm::dvec3(corners[i]) - origin);
    }
    return sum;
}

void triangulate(std::span<const vec3> corners, std::vector<uvec3>& triangles) {
    triangles.clear();
    const auto count = static_cast<uint32_t>(corners.size());
    if (count > 3) {
        const Outline outline{corners, area_vector(corners)};
        std::vector<uint32_t> dents;
        for (uint32_t i = 0; i < count; ++i) {
            if (outline.turn((i + count - 1) % count, i, (i + 1) % count) <= 0) dents.push_back(i);
        }
        if (!dents.empty()) {
            check_limit(count, max_concave_corners, "corners of a concave face");
            return clip_ears(outline, dents, triangles);
        }
    }
    for (uint32_t i = 2; i < count; ++i) triangles.emplace_back(0, i - 1, i);
}

}  // namespace rayscope::import

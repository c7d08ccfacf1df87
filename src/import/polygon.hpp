#pragma once

#include <span>
#include <vector>

#include "core/math.hpp"

namespace rayscope::import {

/// Replaces `triangles` by two fewer than there are `corners`, as indices into them, with the polygon's winding.
/// The polygon may be concave, and need not be quite flat.
void triangulate(std::span<const vec3> corners, std::vector<uvec3>& triangles);

/// Normal to the polygon by its winding, and twice as long as its area.
glm::dvec3 area_vector(std::span<const vec3> corners);

}  // namespace rayscope::import

#pragma once

#include "core/math.hpp"
#include "viewer/overlay/widgets.hpp"

/// Labelled rows that edit one value. Each returns whether it has changed, and keeps it finite and in its range.
namespace rayscope::viewer {

bool edit_number(std::string_view label, float& value, float least, float most, const char* format = "%.3f");
bool edit_angle(std::string_view label, float& radians, float least_degrees, float most_degrees);

/// Of any magnitude: a drag changes it by shares of itself. `least` gets it away from 0.
bool edit_amount(std::string_view label, float& value, float least, float most);

/// `step` is for a pixel of dragging.
bool edit_vector(std::string_view label, vec3& value, float step);

/// Both are linear. A radiance may exceed 1, and has a second row for its strength.
bool edit_color(std::string_view label, vec3& color);
bool edit_radiance(std::string_view label, vec3& radiance);

}  // namespace rayscope::viewer

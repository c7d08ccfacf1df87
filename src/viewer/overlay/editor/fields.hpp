#pragma once

#include "core/math.hpp"
#include "viewer/overlay/widgets.hpp"

/// Labelled rows that edit one value. Each returns whether it has changed, and keeps it finite and in its range.
namespace rayscope::viewer {

bool edit_number(std::string_view label, float& value, float min, float max, const char* format = "%.3f");
bool edit_angle(std::string_view label, float& radians, float min_degrees, float max_degrees);

/// Edits a value from 0 to `max` that may have any magnitude. Each pixel of dragging changes it by 1% of itself, or of
/// `min_scale` if that is larger, so that it can leave 0.
bool edit_amount(std::string_view label, float& value, float min_scale, float max);

/// `step` is the change for each pixel of dragging.
bool edit_vector(std::string_view label, vec3& value, float step);

/// Edits a point of the scene in the file's coordinates.
bool edit_position(std::string_view label, vec3& point, glm::dvec3 world_offset, float step);

/// Both edit linear RGB. A radiance may exceed 1, and has a second row for its strength.
bool edit_color(std::string_view label, vec3& color);
bool edit_radiance(std::string_view label, vec3& radiance);

/// The same for any amount that differs by colour. `typical` is a usual value of its largest channel.
bool edit_colored_amount(std::string_view label, std::string_view amount, vec3& value, float typical, float max);

/// Edits the values that fog and a material's medium share. `size` is that of the scene.
void edit_medium(vec3& scattering, vec3& absorption, float& asymmetry, float size);

}  // namespace rayscope::viewer

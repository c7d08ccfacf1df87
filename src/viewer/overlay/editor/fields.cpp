#include "viewer/overlay/editor/fields.hpp"

#include <glm/gtc/color_space.hpp>

#include "scene/geometry.hpp"
#include "scene/material.hpp"
#include "scene/world_offset.hpp"

namespace rayscope::viewer {
namespace {

constexpr ImGuiSliderFlags unrounded = linear | ImGuiSliderFlags_NoRoundToFormat;

/// Takes the next value unless it is NaN, which a user can type into a field.
bool accept(float next, float& value) {
    if (!std::isnan(next)) value = next;
    return !std::isnan(next);
}

}  // namespace

bool edit_number(std::string_view label, float& value, float min, float max, const char* format) {
    float next = value;
    return ImGui::SliderFloat(labelled(label).c_str(), &next, min, max, format, linear) && accept(next, value);
}

bool edit_angle(std::string_view label, float& radians, float min_degrees, float max_degrees) {
    float degrees = glm::degrees(radians);
    return edit_number(label, degrees, min_degrees, max_degrees, "%.1f°") && accept(glm::radians(degrees), radians);
}

bool edit_amount(std::string_view label, float& value, float min_scale, float max) {
    float next = std::min(value, max);
    return ImGui::DragFloat(labelled(label).c_str(), &next, 0.01f * std::max(next, min_scale), 0, max, "%.4g",
                            unrounded) &&
           accept(next, value);
}

bool edit_vector(std::string_view label, vec3& value, float step) {
    vec3 next = value;
    // Three fields share the row, which has no room for a number such as -1.234e-05.
    const float largest = max_component(glm::abs(value));
    const char* format = largest >= 1000                    ? "%.0f"
                         : largest >= 10                    ? "%.1f"
                         : largest >= 0.01f || largest == 0 ? "%.3f"
                         : largest >= 0.001f                ? "%.4f"
                                                            : "%.1e";
    const bool changes =
        ImGui::DragFloat3(labelled(label).c_str(), &next.x, step, -max_coordinate, max_coordinate, format, unrounded);
    if (changes && is_finite(next)) value = next;
    return changes;
}

bool edit_position(std::string_view label, vec3& point, glm::dvec3 world_offset, float step) {
    if (world_offset == glm::dvec3(0)) return edit_vector(label, point, step);
    // Far coordinates have too many digits to share a row.
    constexpr double min = -max_coordinate, max = max_coordinate;
    glm::dvec3 next = to_file_space(point, world_offset);
    bool changes = false;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string row = std::string(label) + ' ' + "XYZ"[axis];
        changes |= ImGui::DragScalar(labelled(row).c_str(), ImGuiDataType_Double, &next[axis], step, &min, &max,
                                     "%.12g", unrounded);
    }
    if (const vec3 moved = to_scene_space(next, world_offset); changes && is_usable(moved)) point = moved;
    return changes;
}

bool edit_color(std::string_view label, vec3& color) {
    vec3 shown = glm::convertLinearToSRGB(color);
    if (!ImGui::ColorEdit3(labelled(label).c_str(), &shown.x, ImGuiColorEditFlags_NoOptions)) return false;
    color = glm::convertSRGBToLinear(glm::clamp(shown, 0.0f, 1.0f));
    return true;
}

bool edit_colored_amount(std::string_view label, std::string_view amount, vec3& value, float typical, float max) {
    float strength = max_component(value);
    const bool is_dark = strength == 0;
    vec3 color = is_dark ? vec3(0) : value / strength;
    ImGui::PushID(label.data(), label.data() + label.size());
    const bool recolours = edit_color(label, color);
    const bool scales = edit_amount(amount, strength, typical, max);
    ImGui::PopID();
    if (is_dark && recolours) strength = typical;
    if (is_dark && scales) color = vec3(1);
    // The colour is normalised, so that the strength always equals the largest component.
    if (recolours || scales) value = strength * color / std::max(max_component(color), 1e-6f);
    return recolours || scales;
}

bool edit_radiance(std::string_view label, vec3& radiance) {
    return edit_colored_amount(label, "   strength", radiance, 1, max_radiance);
}

void edit_medium(vec3& scattering, vec3& absorption, float& asymmetry, float size) {
    edit_colored_amount("Scattering", "   density", scattering, 0.5f / size, max_coefficient);
    tooltip("How often light is scattered in one unit of length.");
    edit_colored_amount("Absorption", "   density", absorption, 0.5f / size, max_coefficient);
    edit_number("Asymmetry", asymmetry, -max_asymmetry, max_asymmetry);
    tooltip("Above 0, light is mostly scattered forwards, as in fog and clouds.");
}

}  // namespace rayscope::viewer

#pragma once

#include <imgui.h>

namespace rayscope::viewer {

namespace colors {
inline constexpr ImU32 text = IM_COL32(232, 235, 240, 255);
inline constexpr ImU32 faint = IM_COL32(150, 158, 172, 255);
inline constexpr ImU32 accent = IM_COL32(102, 178, 255, 255);
inline constexpr ImU32 warning = IM_COL32(255, 200, 100, 255);
inline constexpr ImU32 error = IM_COL32(255, 130, 120, 255);
}  // namespace colors

/// Makes the fonts and the style for a desktop that wants things `content_scale` times as large, in a window that has
/// `pixels_per_unit` pixels for each of its units.
void apply_theme(float content_scale, float pixels_per_unit);

/// For headline figures.
ImFont* large_font();

/// Lengths in the overlay are multiples of the font's height, so that they follow the desktop's scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

}  // namespace rayscope::viewer

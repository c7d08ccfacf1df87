#pragma once

#include <imgui.h>

#include <functional>
#include <string_view>

#include "core/names.hpp"
#include "measure/report/report.hpp"
#include "viewer/overlay/widget_list.hpp"

/// The overlay's look, and the widgets that it is made of. All text goes through these functions, so that ImGui never
/// takes a name from a file for a format string.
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

/// Returns the font for headline figures.
ImFont* large_font();

/// Lengths in the overlay are multiples of the font's height, so that they follow the desktop's scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

void text(std::string_view words, ImU32 color = colors::text);
void wrapped_text(std::string_view words, ImU32 color = colors::text);
void right_aligned_text(std::string_view words, ImU32 color = colors::text);

void show_table(const Table& table);

/// Shows a tooltip while the mouse is over the previous item.
void tooltip(std::string_view words);

/// Starts a row with `label` at its left. The next control fills the rest. Returns that control's hidden label.
std::string labelled(std::string_view label);

/// Shows a drop-down list, and returns whether a value was chosen. `why_disabled` returns the reason why a value cannot
/// be chosen, or an empty string if it can.
bool choose(const std::string& id, Names names, size_t& index,
            const std::function<std::string(size_t)>& why_disabled = {});

template <class Enum>
bool choose_enum(std::string_view label, Enum& value, Names names = names_of(Enum{})) {
    auto index = static_cast<size_t>(value);
    const bool has_chosen = choose(labelled(label), names, index);
    value = static_cast<Enum>(index);
    return has_chosen;
}

inline constexpr ImGuiSliderFlags linear = ImGuiSliderFlags_AlwaysClamp;
inline constexpr ImGuiSliderFlags logarithmic = linear | ImGuiSliderFlags_Logarithmic;

/// Shows a row of a list, and returns whether it was clicked. Unlike an ImGui label, `words` may contain "##".
bool selectable(std::string_view words, bool is_selected, int id);

bool button(const char* label, bool is_enabled = true);

/// A button that stays lit while `is_on` is set.
bool toggle_button(const char* label, bool is_on);

bool edit_flag(std::string_view label, bool& flag);
bool begin_section(const char* label, bool starts_open = false);

template <class Contents>
void show_tab(const char* label, Contents contents, bool comes_to_front = false) {
    const ImGuiTabItemFlags flags = ImGuiTabItemFlags_NoTooltip | (comes_to_front ? ImGuiTabItemFlags_SetSelected : 0);
    const bool is_open = ImGui::BeginTabItem(label, nullptr, flags);
    name_widget(label);
    if (!is_open) return;
    contents();
    ImGui::EndTabItem();
}

/// Returns the gap between a panel and the window's edge.
inline float margin() {
    return em(0.7f);
}

/// Begins an ImGui window that has no title bar and fits its contents. `pivot` says which point of it, from (0, 0) to
/// (1, 1), lies at `position`.
void begin_panel(const char* id, ImVec2 position, ImVec2 pivot, ImGuiWindowFlags flags = 0);

/// Begins a modal dialog in the middle of the window. Call `end_dialog` only if this returns true.
bool begin_dialog(const char* title);
void end_dialog(bool closes);

/// Shows a Cancel button, which Esc presses too.
bool cancel_button();

/// Begins a panel that fills a part of the window beside the picture, and scrolls if that is too small.
void begin_docked(const char* id, ImVec2 position, ImVec2 size, ImGuiWindowFlags flags = 0);

}  // namespace rayscope::viewer

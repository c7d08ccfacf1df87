#pragma once

#include <functional>
#include <string_view>

#include "core/names.hpp"
#include "measure/report/report.hpp"
#include "viewer/overlay/theme.hpp"

/// Text goes through these, so that none of it is ever a format string.
namespace rayscope::viewer {

void text(std::string_view words, ImU32 color = colors::text);
void wrapped_text(std::string_view words, ImU32 color = colors::text);
void right_aligned_text(std::string_view words, ImU32 color = colors::text);

void show_table(const Table& table);

/// For the item before, while the mouse is over it.
void tooltip(std::string_view words);

/// Starts a row with `label` at its left. The next control fills the rest. Returns that control's hidden label.
std::string labelled(std::string_view label);

/// A drop-down list. `obstacle` gives the reason why a value cannot be chosen, or nothing.
bool choose(const std::string& id, Names names, size_t& index, const std::function<std::string(size_t)>& obstacle = {});

template <class Enum>
bool choose_enum(std::string_view label, Enum& value) {
    auto index = static_cast<size_t>(value);
    const bool has_chosen = choose(labelled(label), names_of(value), index);
    value = static_cast<Enum>(index);
    return has_chosen;
}

inline constexpr ImGuiSliderFlags linear = ImGuiSliderFlags_AlwaysClamp;
inline constexpr ImGuiSliderFlags logarithmic = linear | ImGuiSliderFlags_Logarithmic;

/// A row of a list, whose words may hold anything.
bool selectable(std::string_view words, bool is_selected, int id);

bool button(const char* label, bool is_enabled = true);

template <class Contents>
void show_tab(const char* label, Contents contents, bool comes_to_front = false) {
    const ImGuiTabItemFlags flags = ImGuiTabItemFlags_NoTooltip | (comes_to_front ? ImGuiTabItemFlags_SetSelected : 0);
    if (!ImGui::BeginTabItem(label, nullptr, flags)) return;
    contents();
    ImGui::EndTabItem();
}

/// Between a panel and the window's edge.
inline float margin() {
    return em(0.7f);
}

/// A window without a frame that fits its contents. `pivot` is the point of it, from 0 to 1, that lies at `place`.
void begin_panel(const char* id, ImVec2 place, ImVec2 pivot, ImGuiWindowFlags flags = 0);

/// A panel in the middle that takes all input. Only after true comes `end_dialog`.
bool begin_dialog(const char* id);
void end_dialog(bool closes);

/// Esc presses it too.
bool cancel_button();

/// A panel of this width, which scrolls where the window is too low for it.
void begin_column(const char* id, ImVec2 place, ImVec2 pivot, float width);

}  // namespace rayscope::viewer

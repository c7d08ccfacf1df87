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
void choose_enum(std::string_view label, Enum& value) {
    auto index = static_cast<size_t>(value);
    if (choose(labelled(label), names_of(value), index)) value = static_cast<Enum>(index);
}

/// A window without a frame that fits its contents. `pivot` is the point of it, from 0 to 1, that lies at `place`.
void begin_panel(const char* id, ImVec2 place, ImVec2 pivot, ImGuiWindowFlags flags = 0);

}  // namespace rayscope::viewer

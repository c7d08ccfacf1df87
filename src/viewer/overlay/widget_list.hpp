#pragma once

#include <imgui.h>

#include <string_view>

/// If the environment variable RAYSCOPE_WIDGET_LIST names a file, each redraw writes to it where the widgets are. A
/// test or a script can then find them by name, and tell when its input has arrived.
namespace rayscope::viewer {

/// Names the previous ImGui item, or a rectangle. Anything from a "##" on is left out of the name.
void name_widget(std::string_view name);
void name_widget(std::string_view name, ImVec2 low, ImVec2 high);

/// `activity` describes the work in the background, if there is any.
void write_widget_list(std::string_view activity);

}  // namespace rayscope::viewer

#include <fmt/core.h>

#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

void show_menu(std::span<const Command> entries, const CommandTarget& target) {
    const std::string menu(entries[0].menu);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    name_widget(menu, corner, {corner.x + em(1), corner.y + em(1)});
    if (!ImGui::BeginMenu(menu.c_str())) return;
    for (const Command& command : entries) {
        if (command.starts_group) ImGui::Separator();
        const bool can_run = command.can_run(target);
        if (ImGui::MenuItem(command.label, command.keys, command.flag && target.state.*command.flag, can_run))
            command.action(target);
        if (can_run) name_widget(fmt::format("{}/{}", menu, command.label));
    }
    ImGui::EndMenu();
}

void show_tools(State& state) {
    constexpr const char* names[] = {"Move", "Rotate", "Scale"};
    ImGui::Dummy({em(1), 0});
    for (const Tool tool : {Tool::move, Tool::rotate, Tool::scale}) {
        if (toggle_button(names[static_cast<int>(tool)], state.tool == tool)) state.tool = tool;
    }
    ImGui::Dummy({em(0.3f), 0});
    if (toggle_button("Snap", state.snaps)) state.snaps ^= true;
    tooltip("Moves, turns and scales in round steps. Holding Ctrl switches this on or off for the moment.");
    if (toggle_button("Parts", state.picks_parts)) state.picks_parts ^= true;
    tooltip("A click selects one part of a model, instead of all of it.");
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() - em(5.5f)));
    if (toggle_button("Render…", true)) state.shows_render_panel ^= true;
}

}  // namespace

void show_menu_bar(const CommandTarget& target) {
    if (!ImGui::BeginMainMenuBar()) return;
    for (std::span rest = commands(); !rest.empty();) {
        const size_t count = std::ranges::count(rest, rest[0].menu, &Command::menu);
        show_menu(rest.first(count), target);
        rest = rest.subspan(count);
    }
    show_tools(target.state);
    ImGui::EndMainMenuBar();
}

}  // namespace rayscope::viewer

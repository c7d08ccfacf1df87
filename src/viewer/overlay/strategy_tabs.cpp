#include <fmt/core.h>

#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

/// Shows a row of the Strategy tab, with a list of the axis's values for each side. `get` and `set` read and write the
/// index of a side's value. Values that the device or the window cannot run are disabled.
template <class Get, class Set>
void show_axis(const AxisDescription& axis, Get get, Set set, const Presentation& presentation, SidePair& sides) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    text(axis.name, get(sides[0]) != get(sides[1]) ? colors::accent : colors::faint);
    tooltip(axis.help);
    for (size_t index = 0; index < sides.size(); ++index) {
        Side& side = sides[index];
        const auto why_disabled = [&](size_t value) {
            Side next = side;
            set(next, value);
            return presentation.why_unavailable(next.present) +
                   objection_to(next.method.strategy, presentation.device());
        };
        ImGui::TableNextColumn();
        ImGui::SetNextItemWidth(-FLT_MIN);
        size_t value = get(side);
        if (choose(fmt::format("##{} {}", axis.name, index), axis.values, value, why_disabled)) set(side, value);
    }
}

void show_strategies(const Presentation& presentation, State& state) {
    if (!ImGui::BeginTable("strategies", 1 + side_names.size(), ImGuiTableFlags_SizingStretchSame)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableNextColumn();
    for (size_t side = 0; side < side_names.size(); ++side) {
        ImGui::TableNextColumn();
        if (ImGui::RadioButton(side_names[side], state.side_index == side)) state.side_index = side;
    }
    for (const Axis& axis : strategy_axes()) {
        const auto get = [&](const Side& side) { return axis.get(side.method.strategy); };
        const auto set = [&](Side& side, size_t value) { axis.set(side.method.strategy, value); };
        show_axis(axis, get, set, presentation, state.sides);
    }
    const auto get_present = [](const Side& side) { return static_cast<size_t>(side.present); };
    const auto set_present = [](Side& side, size_t value) { side.present = static_cast<Present>(value); };
    show_axis(present_axis(), get_present, set_present, presentation, state.sides);
    ImGui::EndTable();
    if (state.sides[0].method.kernels != state.sides[1].method.kernels)
        text("B has the edited kernels.", colors::accent);
}

void show_scene(const Workspace& workspace) {
    const Document& document = *workspace.document();
    wrapped_text(fmt::format("{}: {} triangles", name_of_source(document.source()), document.triangles()));
    if (workspace.warnings().empty()) text("No warnings.", colors::faint);
    for (const std::string& warning : workspace.warnings()) wrapped_text(warning, colors::warning);
}

void choose_device(Workspace& workspace, Present way) {
    const Device& device = workspace.presentation().device();
    const std::vector<Device>& devices = workspace.devices();
    std::vector<std::string_view> names(devices.size());
    std::ranges::transform(devices, names.begin(), &Device::name);
    const size_t current = std::ranges::find(devices, device.index, &Device::index) - devices.begin();
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (size_t index = current; choose("##device", names, index) && index != current) {
        workspace.switch_device(devices[index]);
    }
    wrapped_text(fmt::format("{}, driver {}", device.platform, device.driver), colors::faint);
    for (const std::string& line : workspace.presentation().reasons_against_faster_than(way))
        wrapped_text("No " + line, colors::faint);
}

void show_device(const Presentation& presentation, const State& state) {
    wrapped_text(presentation.device().name);
    const Present way = state.active_side().present;
    text("Presents by", colors::faint);
    ImGui::SameLine(0, em(0.25f));
    text(name_of(way), colors::accent);
    ImGui::SameLine(0, 0);
    text(!presentation.reasons_against_faster_than(way).empty() ? "; the Device tab says why"
         : way == presentation.choose({})                       ? ", the best way"
                                                                : ", as chosen",
         colors::faint);
    if (presentation.device().is_cpu) wrapped_text("Too slow? P previews, and - shrinks the picture.", colors::warning);
}

}  // namespace

void show_strategy_and_device(Workspace& workspace, State& state) {
    show_device(workspace.presentation(), state);
    ImGui::Spacing();
    if (!ImGui::BeginTabBar("settings")) return;
    show_tab("Strategy", [&] { show_strategies(workspace.presentation(), state); });
    show_tab("Device", [&] { choose_device(workspace, state.active_side().present); });
    show_tab(workspace.warnings().empty() ? "Scene###scene" : "Scene (!)###scene", [&] { show_scene(workspace); });
    ImGui::EndTabBar();
}

}  // namespace rayscope::viewer

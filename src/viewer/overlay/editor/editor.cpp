#include "viewer/overlay/editor/editor.hpp"

#include <utility>

#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

void show_object(Workspace& workspace, uint32_t object) {
    const ObjectInfo& info = workspace.document()->scene().objects[object];
    ImGui::BeginDisabled(workspace.is_restructuring());
    if (!info.variants.empty()) {
        std::vector<std::string_view> names{"default"};
        names.insert(names.end(), info.variants.begin(), info.variants.end());
        const size_t current =
            (std::ranges::find(info.variants, info.variant) - info.variants.begin() + 1) % names.size();
        if (size_t index = current; choose(labelled("Variant"), names, index) && index != current) {
            const auto variant = index == 0 ? std::nullopt : std::optional(info.variants[index - 1]);
            workspace.restructure("the variant", [=](Restructuring& next) { next.set_variant(object, variant); });
        }
    }
    if (bool is_visible = info.is_visible_to_camera; edit_flag("Seen by camera", is_visible))
        workspace.restructure("the visibility",
                              [=](Restructuring& next) { next.set_visible_to_camera(object, is_visible); });
    tooltip("If the camera does not see it, it still casts light and shadows, and shows in reflections.");
    ImGui::EndDisabled();
}

}  // namespace

void Editor::show_selected(const CommandTarget& target, const Box& bounds) {
    Document& document = *target.workspace.document();
    const Selection& selection = target.state.selection;
    if (selection.items.empty())
        return wrapped_text(
            "Click on something, in the list or in the picture. The Add menu has a floor, lights and shapes.",
            colors::faint);
    const Item first = selection.items[0];
    if (!first.has_surfaces()) return show_light(document, first);
    const std::vector<uint32_t> instances = instances_of(document.scene(), selection);
    if (instances.empty())
        return wrapped_text("It is hidden. Its check box in the list shows it again.", colors::faint);
    if (selection.items.size() == 1 && first.kind == Item::Kind::object) show_object(target.workspace, first.index);
    transform_.show(document, selection, bounds);
    ImGui::Separator();
    show_material(target, instances);
}

void Editor::show(const CommandTarget& target, const Box& bounds) {
    State& state = target.state;
    Document& document = *target.workspace.document();
    show_outline(target.workspace, state.selection, state.selection.items != shown_items_);
    const bool is_newly_picked =
        std::exchange(shown_items_, state.selection.items) != state.selection.items && !shown_items_.empty();
    if (!ImGui::BeginTabBar("editor")) return;
    const auto show_page = [](const char* label, const auto& contents, bool comes_to_front = false) {
        show_tab(
            label,
            [&] {
                ImGui::BeginChild(label);
                contents();
                ImGui::EndChild();
            },
            comes_to_front);
    };
    show_page(
        "Selection", [&] { show_selected(target, bounds); }, is_newly_picked);
    show_page("Lighting", [&] { show_environment(document, target.requests); });
    show_page("Camera", [&] { show_camera(document, state, view_name_); });
    show_page("Picture", [&] { show_picture_settings(document, target.workspace.stream()->picture_size(), state); });
    ImGui::EndTabBar();
}

}  // namespace rayscope::viewer

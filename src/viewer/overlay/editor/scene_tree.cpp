#include "viewer/overlay/editor/tabs.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

/// Only those in sight are drawn, as there may be millions.
void show_instances(const Scene& scene, uint32_t begin, uint32_t end, std::optional<Selection>& selection,
                    bool reveals) {
    const float row = ImGui::GetTextLineHeightWithSpacing();
    if (reveals) {
        ImGui::SetScrollFromPosY(ImGui::GetCursorPosY() - ImGui::GetScrollY() + row * (selection->instance - begin));
    }
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(end - begin), row);
    while (clipper.Step()) {
        for (uint32_t i = begin + clipper.DisplayStart; i < begin + clipper.DisplayEnd; ++i) {
            const std::vector<Part>& parts = scene.meshes[scene.instances[i].mesh].parts;
            const bool is_selected = selection && selection->instance == i;
            if (selectable(name_of_instance(scene, i), is_selected, static_cast<int>(i)) && !parts.empty()) {
                selection = {i, parts[0].material};
            }
        }
    }
}

}  // namespace

void show_scene_tree(const Scene& scene, std::optional<Selection>& selection, bool reveals) {
    ImGui::BeginChild("tree", {0, em(9)}, true);
    const auto object_of = [](const InstanceLabel& label) { return label.origin.object; };
    for (uint32_t begin = 0, end = 0; begin < scene.labels.size(); begin = end) {
        const uint32_t object = object_of(scene.labels[begin]);
        end = std::ranges::upper_bound(scene.labels, object, {}, object_of) - scene.labels.begin();
        const bool reveals_here = reveals && selection && selection->instance >= begin && selection->instance < end;
        if (end - begin == 1 || end - begin == scene.labels.size()) {
            show_instances(scene, begin, end, selection, reveals_here);
            continue;
        }
        const bool is_named = object < scene.object_names.size() && !scene.object_names[object].empty();
        const std::string name = is_named ? scene.object_names[object] : name_of_instance(scene, begin);
        if (reveals_here) ImGui::SetNextItemOpen(true);
        if (!ImGui::TreeNode(&scene.labels[begin], "%s (%u)", name.c_str(), end - begin)) continue;
        show_instances(scene, begin, end, selection, reveals_here);
        ImGui::TreePop();
    }
    ImGui::EndChild();
}

}  // namespace rayscope::viewer

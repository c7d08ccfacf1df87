#include <fmt/core.h>

#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/editor/fields.hpp"

namespace rayscope::viewer {
namespace {

class Outline {
public:
    Outline(Workspace& workspace, Selection& selection, bool scrolls)
        : workspace_(workspace),
          scene_(workspace.document()->scene()),
          selection_(selection),
          scrolls_(scrolls && !selection.items.empty()) {}

    void show_object(uint32_t object) {
        const ObjectInfo& info = scene_.objects[object];
        const auto [begin, end] = instances_of_object(scene_, object);
        ImGui::PushID(static_cast<int>(object));
        bool is_open = false;
        if (end - begin + info.hidden_parts.size() > 1) {
            const Item last = scrolls_ ? selection_.items.back() : Item();
            if (last.kind == Item::Kind::part && last.index >= begin && last.index < end) ImGui::SetNextItemOpen(true);
            is_open = ImGui::TreeNodeEx("##parts", ImGuiTreeNodeFlags_NoTreePushOnOpen);
            name_widget("parts of " + info.name);
            ImGui::SameLine();
        }
        ImGui::SetCursorPosX(em(2));
        if (bool is_shown = !info.is_hidden; check_box("show " + info.name, is_shown))
            restructure([=](Restructuring& next) { next.set_hidden(object, !is_shown); });
        show_row(info.name, {Item::Kind::object, object});
        if (is_open) show_parts(object, begin, end);
        ImGui::PopID();
    }

    /// Only the visible rows are drawn, because there may be millions.
    template <class Name>
    void show_rows(Item::Kind kind, uint32_t begin, uint32_t end, float indent, const Name& name_of_row) {
        const float height = ImGui::GetTextLineHeightWithSpacing();
        if (const Item last = scrolls_ ? selection_.items.back() : Item();
            scrolls_ && last.kind == kind && last.index >= begin && last.index < end)
            ImGui::SetScrollFromPosY(ImGui::GetCursorPosY() - ImGui::GetScrollY() + height * (last.index - begin));
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(end - begin), height);
        ImGui::PushID(static_cast<int>(kind) - 100);
        while (clipper.Step()) {
            for (uint32_t i = begin + clipper.DisplayStart; i < begin + clipper.DisplayEnd; ++i) {
                const Item item{kind, i};
                const std::string name = name_of_row(i);
                ImGui::PushID(static_cast<int>(i));
                ImGui::SetCursorPosX(indent);
                if (!item.has_surfaces()) show_light_switch(name, item);
                show_row(name, item);
                ImGui::PopID();
            }
        }
        ImGui::PopID();
    }

private:
    static bool check_box(const std::string& name, bool& is_shown) {
        ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(0, 0));
        const bool is_clicked = ImGui::Checkbox("##shown", &is_shown);
        ImGui::PopStyleVar();
        name_widget(name);
        tooltip("Hides it, or shows it again.");
        ImGui::SameLine();
        return is_clicked;
    }

    void show_light_switch(const std::string& name, Item light) {
        if (bool is_shown = !is_hidden_light(scene_, light); check_box("show " + name, is_shown))
            workspace_.document()->arrange(with_lights_hidden(scene_, {&light, 1}, !is_shown));
    }

    /// Hiding renumbers the instances, so this first deselects the parts.
    void restructure(const Workspace::StructureEdit& edit) {
        std::erase_if(selection_.items, [](Item item) { return item.kind == Item::Kind::part; });
        scrolls_ = false;
        workspace_.restructure("the hiding", edit);
    }

    void show_row(const std::string& name, Item item) {
        if (scrolls_ && item.kind == Item::Kind::object && item == selection_.items.back() &&
            !ImGui::IsRectVisible({1, 1}))
            ImGui::SetScrollHereY();
        if (!selectable(name, selection_.contains(item), static_cast<int>(item.index))) return;
        selection_.choose(item, ImGui::GetIO().KeyCtrl || ImGui::GetIO().KeyShift);
        scrolls_ = false;
    }

    void show_parts(uint32_t object, uint32_t begin, uint32_t end) {
        show_rows(Item::Kind::part, begin, end, em(4.5f), [&](uint32_t i) { return name_of_instance(scene_, i); });
        for (const auto& [part, name] : scene_.objects[object].hidden_parts) {
            ImGui::PushID(static_cast<int>(part));
            ImGui::SetCursorPosX(em(3));
            if (bool is_shown = false; check_box("show " + name, is_shown))
                restructure([object, parts = std::set{part}](Restructuring& next) {
                    next.set_parts_hidden(object, parts, false);
                });
            text(name, colors::faint);
            ImGui::PopID();
        }
    }

    Workspace& workspace_;
    const Scene& scene_;
    Selection& selection_;
    bool scrolls_;
};

}  // namespace

void show_outline(Workspace& workspace, Selection& selection, bool scrolls_to_selection) {
    const Scene& scene = workspace.document()->scene();
    ImGui::BeginChild("outline", {0, std::min(em(14), 0.24f * ImGui::GetWindowHeight())}, true);
    Outline outline(workspace, selection, scrolls_to_selection);
    for (uint32_t object = 0; object < scene.objects.size(); ++object) outline.show_object(object);
    outline.show_rows(Item::Kind::area_light, 0, scene.area_lights.size(), em(2), [&](uint32_t i) {
        return fmt::format("{} light {}", scene.area_lights[i].shape == LightShape::disc ? "round" : "rectangular",
                           i + 1);
    });
    outline.show_rows(Item::Kind::light, 0, scene.lights.size(), em(2),
                      [&](uint32_t i) { return fmt::format("{} light {}", name_of(scene.lights[i].type), i + 1); });
    ImGui::EndChild();
}

}  // namespace rayscope::viewer

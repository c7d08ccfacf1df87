#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {

void text(std::string_view words, ImU32 color) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    ImGui::PopStyleColor();
}

void wrapped_text(std::string_view words, ImU32 color) {
    ImGui::PushTextWrapPos();
    text(words, color);
    ImGui::PopTextWrapPos();
}

void right_aligned_text(std::string_view words, ImU32 color) {
    const float width = ImGui::CalcTextSize(words.data(), words.data() + words.size()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0f, ImGui::GetContentRegionAvail().x - width));
    text(words, color);
}

void tooltip(std::string_view words) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    text(words);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

std::string labelled(std::string_view label) {
    ImGui::AlignTextToFramePadding();
    text(label, colors::faint);
    ImGui::SameLine(em(8.5f));
    ImGui::SetNextItemWidth(-FLT_MIN);
    return "##" + std::string(label);
}

bool choose(const std::string& id, Names names, size_t& index,
            const std::function<std::string_view(size_t)>& obstacle) {
    if (!ImGui::BeginCombo(id.c_str(), std::string(names[index]).c_str(), ImGuiComboFlags_NoArrowButton)) return false;
    bool has_chosen = false;
    for (size_t i = 0; i < names.size(); ++i) {
        const std::string_view reason = obstacle ? obstacle(i) : "";
        ImGui::PushID(static_cast<int>(i));
        if (ImGui::Selectable(std::string(names[i]).c_str(), i == index,
                              reason.empty() ? ImGuiSelectableFlags_None : ImGuiSelectableFlags_Disabled)) {
            index = i;
            has_chosen = true;
        }
        if (!reason.empty()) tooltip(reason);
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return has_chosen;
}

void begin_panel(const char* id, ImVec2 place, ImVec2 pivot, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(place, ImGuiCond_Always, pivot);
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
}

}  // namespace rayscope::viewer

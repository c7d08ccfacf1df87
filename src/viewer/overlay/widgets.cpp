#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

/// ImGui's own preview would end at a "##" in the name.
bool begin_combo(const std::string& id, std::string_view name) {
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetCursorScreenPos(), padding = ImGui::GetStyle().FramePadding;
    const ImVec4 box(corner.x, corner.y, corner.x + ImGui::CalcItemWidth(), corner.y + ImGui::GetFrameHeight());
    const bool is_open = ImGui::BeginCombo(id.c_str(), nullptr, ImGuiComboFlags_NoArrowButton);
    canvas.AddText(nullptr, 0, {corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                   name.data(), name.data() + name.size(), 0, &box);
    return is_open;
}

}  // namespace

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

void show_table(const Table& table) {
    text(table.title, colors::accent);
    const auto flags = ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_NoHostExtendX;
    if (!ImGui::BeginTable(table.title.c_str(), static_cast<int>(table.columns.size()), flags)) return;
    for (size_t column = 0; column < table.columns.size(); ++column) {
        const float width = table.has_numbers(column) ? em(3.6f) : 0;
        ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, width);
    }
    const auto show_cell = [&](size_t column, const std::string& words, ImU32 color) {
        ImGui::TableNextColumn();
        (table.has_numbers(column) ? right_aligned_text : text)(words, color);
    };
    for (size_t i = 0; i < table.columns.size(); ++i) show_cell(i, table.columns[i], colors::faint);
    for (const std::vector<Cell>& row : table.rows) {
        for (size_t i = 0; i < row.size(); ++i) show_cell(i, row[i].text, colors::text);
    }
    ImGui::EndTable();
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
    text(label.substr(0, label.find("##")), colors::faint);
    ImGui::SameLine(em(8));
    ImGui::SetNextItemWidth(-FLT_MIN);
    return "##" + std::string(label);
}

bool choose(const std::string& id, Names names, size_t& index, const std::function<std::string(size_t)>& obstacle) {
    if (!begin_combo(id, names[index])) return false;
    bool has_chosen = false;
    for (size_t i = 0; i < names.size(); ++i) {
        const std::string reason = obstacle ? obstacle(i) : "";
        ImGui::BeginGroup();
        ImGui::BeginDisabled(!reason.empty());
        if (selectable(names[i], i == index, static_cast<int>(i))) {
            index = i;
            has_chosen = true;
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndDisabled();
        // The tooltip is for the whole row.
        ImGui::SameLine(0, 0);
        ImGui::Dummy({ImGui::GetContentRegionAvail().x, 0});
        ImGui::EndGroup();
        if (!reason.empty()) tooltip(reason);
    }
    ImGui::EndCombo();
    return has_chosen;
}

bool selectable(std::string_view words, bool is_selected, int id) {
    ImGui::PushID(id);
    const float left = ImGui::GetCursorPosX();
    const bool is_clicked = ImGui::Selectable("", is_selected, ImGuiSelectableFlags_DontClosePopups);
    ImGui::PopID();
    ImGui::SameLine(left);
    text(words);
    return is_clicked;
}

bool button(const char* label, bool is_enabled) {
    ImGui::BeginDisabled(!is_enabled);
    const bool is_clicked = ImGui::Button(label);
    ImGui::EndDisabled();
    return is_clicked;
}

bool begin_dialog(const char* id) {
    if (!ImGui::IsPopupOpen(id)) ImGui::OpenPopup(id);
    ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5f, 0.5f});
    return ImGui::BeginPopupModal(id, nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_AlwaysAutoResize);
}

void end_dialog(bool closes) {
    if (closes) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

bool cancel_button() {
    return button("Cancel") ||
           (!ImGui::IsWindowAppearing() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape), false));
}

void begin_column(const char* id, ImVec2 place, ImVec2 pivot, float width) {
    ImGui::SetNextWindowSizeConstraints({width, 0},
                                        {width, std::max(em(2), ImGui::GetIO().DisplaySize.y - 2 * margin())});
    begin_panel(id, place, pivot, ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
}

void begin_panel(const char* id, ImVec2 place, ImVec2 pivot, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(place, ImGuiCond_Always, pivot);
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
}

}  // namespace rayscope::viewer

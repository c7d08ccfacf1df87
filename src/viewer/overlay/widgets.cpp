#include "viewer/overlay/widgets.hpp"

#include <cmath>
#include <initializer_list>

asm(".pushsection .rodata\n"
    "rayscope_font: .incbin \"" RAYSCOPE_FONT
    "\"\n"
    "rayscope_font_end:\n"
    ".popsection");
extern "C" const char rayscope_font[], rayscope_font_end[];

namespace rayscope::viewer {
namespace {

void add_font(float pixels) {
    // The names of files and cameras may need Latin, Greek and Cyrillic letters, and punctuation.
    static constexpr ImWchar ranges[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2027, 0};
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(rayscope_font), rayscope_font_end - rayscope_font,
                                               std::round(pixels), &config, ranges);
}

ImGuiStyle make_style() {
    ImGuiStyle style;
    ImGui::StyleColorsDark(&style);
    style.WindowPadding = {12, 10};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {8, 5};
    style.CellPadding = {3, 1};
    style.ScrollbarSize = 9;
    style.GrabMinSize = 6;
    style.WindowRounding = 8;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.TabRounding = 4;
    style.WindowBorderSize = 0;

    const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
    };
    paint(colors::text, {ImGuiCol_Text});
    paint(colors::faint, {ImGuiCol_TextDisabled});
    paint(colors::accent, {ImGuiCol_CheckMark});
    // A slider's value must stay readable where the grab is.
    paint(IM_COL32(46, 92, 148, 200), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    paint(IM_COL32(16, 18, 24, 232), {ImGuiCol_WindowBg});
    paint(IM_COL32(28, 32, 41, 255), {ImGuiCol_PopupBg, ImGuiCol_MenuBarBg});
    paint(IM_COL32(0, 0, 0, 110), {ImGuiCol_ModalWindowDimBg});
    paint(IM_COL32(0, 0, 0, 0), {ImGuiCol_ScrollbarBg, ImGuiCol_Tab, ImGuiCol_TabUnfocused});
    paint(IM_COL32(255, 255, 255, 20), {ImGuiCol_FrameBg, ImGuiCol_Button});
    paint(IM_COL32(255, 255, 255, 36), {ImGuiCol_FrameBgHovered, ImGuiCol_Separator, ImGuiCol_Border});
    paint(IM_COL32(46, 92, 148, 255), {ImGuiCol_Header, ImGuiCol_TabActive, ImGuiCol_TabUnfocusedActive,
                                       ImGuiCol_ButtonActive, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    paint(IM_COL32(58, 114, 180, 255),
          {ImGuiCol_PlotHistogram, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered, ImGuiCol_ButtonHovered});
    return style;
}

/// Draws the current value's name itself, because ImGui's own preview would cut it off at a "##".
bool begin_combo(const std::string& id, std::string_view name) {
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetCursorScreenPos(), padding = ImGui::GetStyle().FramePadding;
    const ImVec4 box(corner.x, corner.y, corner.x + ImGui::CalcItemWidth() - ImGui::GetFrameHeight(),
                     corner.y + ImGui::GetFrameHeight());
    const bool is_open = ImGui::BeginCombo(id.c_str(), nullptr, ImGuiComboFlags_HeightLarge);
    canvas.AddText(nullptr, 0, {corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                   name.data(), name.data() + name.size(), 0, &box);
    return is_open;
}

}  // namespace

void apply_theme(float content_scale, float pixels_per_unit) {
    ImGuiIO& io = ImGui::GetIO();
    io.Fonts->Clear();
    add_font(15 * content_scale);
    add_font(24 * content_scale);
    io.FontGlobalScale = 1 / pixels_per_unit;
    ImGui::GetStyle() = make_style();
    ImGui::GetStyle().ScaleAllSizes(content_scale / pixels_per_unit);
}

ImFont* large_font() {
    return ImGui::GetIO().Fonts->Fonts[1];
}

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
    if (!table.legend.empty()) tooltip(table.legend);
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
    // A check box and the first of several numbers are at the row's start.
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    name_widget(label, corner, {corner.x + ImGui::GetFrameHeight(), corner.y + ImGui::GetFrameHeight()});
    return "##" + std::string(label);
}

bool choose(const std::string& id, Names names, size_t& index, const std::function<std::string(size_t)>& why_disabled) {
    if (!begin_combo(id, names[index])) return false;
    bool has_chosen = false;
    for (size_t i = 0; i < names.size(); ++i) {
        const std::string reason = why_disabled ? why_disabled(i) : "";
        ImGui::BeginGroup();
        ImGui::BeginDisabled(!reason.empty());
        if (selectable(names[i], i == index, static_cast<int>(i))) {
            index = i;
            has_chosen = true;
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndDisabled();
        // This filler makes the tooltip appear anywhere over the row.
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
    name_widget(words);
    ImGui::SameLine();
    ImGui::SetCursorPosX(left);
    text(words);
    return is_clicked;
}

bool button(const char* label, bool is_enabled) {
    ImGui::BeginDisabled(!is_enabled);
    const bool is_clicked = ImGui::Button(label);
    ImGui::EndDisabled();
    if (is_enabled) name_widget(label);
    return is_clicked;
}

bool toggle_button(const char* label, bool is_on) {
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(is_on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    const bool is_clicked = button(label);
    ImGui::PopStyleColor();
    return is_clicked;
}

bool edit_flag(std::string_view label, bool& flag) {
    return ImGui::Checkbox(labelled(label).c_str(), &flag);
}

bool begin_section(const char* label, bool starts_open) {
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetColorU32(ImGuiCol_FrameBg));
    const bool is_open = ImGui::CollapsingHeader(label, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    ImGui::PopStyleColor();
    name_widget(label);
    return is_open;
}

bool begin_dialog(const char* title) {
    if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5f, 0.5f});
    return ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
}

void end_dialog(bool closes) {
    if (closes) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

bool cancel_button() {
    return button("Cancel") ||
           (!ImGui::IsWindowAppearing() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape), false));
}

void begin_docked(const char* id, ImVec2 position, ImVec2 size, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(position);
    ImGui::SetNextWindowSize(size);
    ImGui::SetNextWindowBgAlpha(1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar();
}

void begin_panel(const char* id, ImVec2 position, ImVec2 pivot, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(position, ImGuiCond_Always, pivot);
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
}

}  // namespace rayscope::viewer

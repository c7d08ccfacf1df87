#include "viewer/overlay/theme.hpp"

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
    // Latin, Greek, Cyrillic and punctuation, for the names of files and cameras.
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
    style.GrabMinSize = 8;
    style.WindowRounding = 8;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.TabRounding = 4;
    style.WindowBorderSize = 0;

    const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
    };
    paint(colors::text, {ImGuiCol_Text});
    paint(colors::faint, {ImGuiCol_TextDisabled});
    paint(colors::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
    paint(IM_COL32(16, 18, 24, 232), {ImGuiCol_WindowBg});
    paint(IM_COL32(28, 32, 41, 252), {ImGuiCol_PopupBg});
    paint(IM_COL32(0, 0, 0, 110), {ImGuiCol_ModalWindowDimBg});
    paint(IM_COL32(0, 0, 0, 0), {ImGuiCol_ScrollbarBg, ImGuiCol_Tab, ImGuiCol_TabUnfocused});
    paint(IM_COL32(255, 255, 255, 20), {ImGuiCol_FrameBg, ImGuiCol_Button});
    paint(IM_COL32(255, 255, 255, 36), {ImGuiCol_FrameBgHovered, ImGuiCol_Separator, ImGuiCol_Border});
    paint(IM_COL32(46, 92, 148, 255),
          {ImGuiCol_Header, ImGuiCol_TabActive, ImGuiCol_TabUnfocusedActive, ImGuiCol_ButtonActive});
    paint(IM_COL32(58, 114, 180, 255),
          {ImGuiCol_SliderGrab, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered, ImGuiCol_ButtonHovered});
    return style;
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

}  // namespace rayscope::viewer

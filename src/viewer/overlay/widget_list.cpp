#include "viewer/overlay/widget_list.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <utility>

namespace rayscope::viewer {
namespace {

const char* const list_file = std::getenv("RAYSCOPE_WIDGET_LIST");
nlohmann::json named_widgets;

}  // namespace

void name_widget(std::string_view name) {
    name_widget(name, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void name_widget(std::string_view name, ImVec2 low, ImVec2 high) {
    if (!list_file) return;
    const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
    named_widgets[std::string(name.substr(0, name.find("##")))] = {low.x * scale.x, low.y * scale.y, high.x * scale.x,
                                                                   high.y * scale.y};
}

void write_widget_list(std::string_view activity) {
    if (!list_file) return;
    const ImGuiIO& io = ImGui::GetIO();
    const nlohmann::json list{
        {"frame", ImGui::GetFrameCount()},
        {"cursor", {io.MousePos.x * io.DisplayFramebufferScale.x, io.MousePos.y * io.DisplayFramebufferScale.y}},
        {"is_pressed", io.MouseDown[0]},
        {"is_typing", io.WantTextInput},
        {"activity", activity},
        {"widgets", std::exchange(named_widgets, {})}};
    // A reader must never see half of it, but it need not reach the disk.
    const std::string next = std::string(list_file) + ".next";
    std::ofstream(next) << list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    std::rename(next.c_str(), list_file);
}

}  // namespace rayscope::viewer

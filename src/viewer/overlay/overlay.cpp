#include "viewer/overlay/overlay.hpp"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <fmt/core.h>

#include "shared/frame.h"
#include "viewer/controls/shortcuts.hpp"
#include "viewer/overlay/sections.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

constexpr double notice_ms = 4000;
constexpr double error_notice_ms = 15000;
constexpr double unremarked_activity_ms = 200;

}  // namespace

Overlay::Overlay(const Window& window) : window_(window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Overlay::~Overlay() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void Overlay::begin() {
    const vec2 scales(window_.content_scale(), window_.pixels_per_unit());
    if (scales != scales_) {
        scales_ = scales;
        apply_theme(scales.x, scales.y);
        // The back end makes them anew, with the new fonts.
        ImGui_ImplOpenGL3_DestroyDeviceObjects();
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

bool Overlay::wants_mouse() const {
    return ImGui::GetIO().WantCaptureMouse;
}

bool Overlay::wants_keys() const {
    return ImGui::GetIO().WantTextInput;
}

void Overlay::show_panel(const Device& device, const Presentation& presentation, const SceneSummary& scene,
                         const FrameStream& stream, State& state) const {
    const float margin = em(0.7f), width = em(23);
    ImGui::SetNextWindowSizeConstraints({width, 0},
                                        {width, std::max(em(2), ImGui::GetIO().DisplaySize.y - 2 * margin)});
    begin_panel("panel", {margin, margin}, {0, 0}, ImGuiWindowFlags_NoBringToFrontOnFocus);
    show_timings(stream, state);
    ImGui::Separator();
    show_device(device, presentation, state);
    ImGui::Spacing();
    show_settings(device, scene, stream, presentation, state);
    ImGui::Separator();
    text("F1 lists the keys. H hides this panel.", colors::faint);
    ImGui::End();
}

void Overlay::show_help() const {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    begin_panel("help", {display.x - em(0.7f), em(0.7f)}, {1, 0});
    if (ImGui::BeginTable("shortcuts", 2, ImGuiTableFlags_SizingFixedFit)) {
        for (const Shortcut& shortcut : shortcuts()) {
            ImGui::TableNextRow(0, em(1.35f));
            ImGui::TableNextColumn();
            text(shortcut.keys, colors::accent);
            ImGui::TableNextColumn();
            ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.7f));
            text(shortcut.help);
        }
        ImGui::EndTable();
    }
    ImGui::End();
}

void Overlay::show_instruments(const FrameStream& stream, const State& state) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    if (const auto& region = state.region) {
        ImGui::GetBackgroundDrawList()->AddRect({region->low.x * display.x, region->low.y * display.y},
                                                {region->high.x * display.x, region->high.y * display.y},
                                                colors::accent);
    }
    const bool shows_scale = state.trace.layer == Layer::cost && state.shows_overlay;
    if (state.shows_help || !(stream.test() || state.shows_runtime || shows_scale)) return;
    begin_panel("instruments", {display.x - em(0.7f), em(0.7f)}, {1, 0}, ImGuiWindowFlags_NoFocusOnAppearing);
    if (shows_scale)
        text(fmt::format("Nodes and triangle pairs that a camera ray visits: 0 is black, {} white.", HOTTEST_COST));
    if (stream.test()) show_test(*stream.test());
    if (state.shows_runtime) runtime_.show(stream.kernel_memory());
    ImGui::End();
}

void Overlay::show_status(const std::string& activity) {
    if (since_notice_.milliseconds() > (notice_is_error_ ? error_notice_ms : notice_ms)) notice_.clear();
    if (activity.empty()) {
        since_activity_.reset();
    } else if (!since_activity_) {
        since_activity_.emplace();
    }
    const bool shows_activity = since_activity_ && since_activity_->milliseconds() > unremarked_activity_ms;
    if (!shows_activity && !has_notice()) return;

    const ImVec2 display = ImGui::GetIO().DisplaySize;
    begin_panel("status", {display.x - em(0.7f), display.y - em(0.7f)}, {1, 1},
                ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PushTextWrapPos(std::min(em(40), 0.8f * display.x));
    if (has_notice()) text(notice_, notice_is_error_ ? colors::error : colors::text);
    if (shows_activity)
        text(fmt::format("{}… {:.0f} s", activity, since_activity_->milliseconds() / 1000), colors::accent);
    ImGui::PopTextWrapPos();
    ImGui::End();
}

void Overlay::draw() const {
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Overlay::notify(std::string message, bool is_error) {
    notice_ = std::move(message);
    notice_is_error_ = is_error;
    since_notice_ = {};
}

}  // namespace rayscope::viewer

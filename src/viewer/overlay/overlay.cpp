#include "viewer/overlay/overlay.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <fmt/core.h>
#include <imgui_internal.h>

#include "scene/animation.hpp"
#include "shared/frame.h"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

/// Work that ends sooner than this is not mentioned, so that the status does not flicker.
constexpr double activity_delay_ms = 200;

/// Shows the timeline, if anything in the scene moves.
void show_timeline(Document& document, State& state) {
    const Scene& scene = document.scene();
    const float duration = duration_of(scene);
    if (duration <= 0) return;
    if (ImGui::Button(state.is_playing ? "Pause###play" : "Play###play", {em(4), 0})) state.is_playing ^= true;
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-em(6));
    float seconds = document.time();
    if (ImGui::SliderFloat("##time", &seconds, 0, duration, "%.2f s", linear) && !std::isnan(seconds)) {
        state.go_to_time(document, seconds);
    }
    if (!scene.path.empty() || std::ranges::any_of(scene.cameras, is_animated)) {
        ImGui::SameLine();
        ImGui::Checkbox("Follow", &state.camera_follows);
        tooltip("Whether the view follows the camera path, or an animated camera.");
    }
}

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

void Overlay::begin(const Input& input) {
    const vec2 scales(window_.content_scale(), window_.pixels_per_unit());
    if (scales != scales_) {
        scales_ = scales;
        apply_theme(scales.x, scales.y);
        // The back end creates them again for the next frame, with the new fonts.
        ImGui_ImplOpenGL3_DestroyDeviceObjects();
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    // ImGui 1.86 would miss a key that goes down and up between two frames.
    ImGuiIO& io = ImGui::GetIO();
    const auto held = std::to_array(io.KeysDown);
    // The back end sets this only when a key changes, so it would keep what the loop below left in it.
    io.KeyCtrl = held[GLFW_KEY_LEFT_CONTROL] || held[GLFW_KEY_RIGHT_CONTROL];
    for (const Keystroke press : input.presses) {
        if (press.key >= 0) io.KeysDown[press.key] = true;
        io.KeyCtrl |= press.control;
    }
    ImGui::NewFrame();
    std::ranges::copy(held, io.KeysDown);
    // ImGui lets go of the mouse before the release of a click that has closed a popup.
    if (ImGui::IsMouseClicked(0)) has_taken_press_ = io.WantCaptureMouse;
    has_taken_press_ &= ImGui::IsMouseDown(0) || ImGui::IsMouseReleased(0);
}

bool Overlay::wants_mouse() const {
    return ImGui::GetIO().WantCaptureMouse || has_taken_press_;
}

bool Overlay::wants_keys() const {
    // WantTextInput alone is not enough, because it stays set for one frame after typing has ended.
    return ImGui::GetIO().WantTextInput && ImGui::IsAnyItemActive();
}

bool Overlay::is_mid_gesture() const {
    return ImGui::IsAnyItemActive() || gizmo_.is_dragging();
}

bool Overlay::close_popup() {
    if (!ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup) || ImGui::GetTopMostPopupModal()) return false;
    ImGui::ClosePopupToLevel(0, true);
    return true;
}

void Overlay::lay_out(const Document* document, State& state) {
    const vec2 window = glm::max(vec2(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y), 1.0f);
    const float row = ImGui::GetFrameHeightWithSpacing();
    const bool has_timeline = document && duration_of(document->scene()) > 0;
    edges_ = {};
    if (state.shows_overlay)
        edges_ = {state.shows_details ? em(23) : 0, ImGui::GetFrameHeight(), 0,
                  row * (1 + has_timeline) + ImGui::GetStyle().ItemSpacing.y};
    if (state.shows_editor || state.shows_render_panel) edges_.right = em(21);
    // In a small window, the picture comes first.
    if (window.x - edges_.left - edges_.right < em(14)) edges_.right = edges_.left > 0 ? 0 : edges_.right;
    if (window.x - edges_.left - edges_.right < em(6)) edges_.left = edges_.right = 0;
    if (window.y - edges_.top - edges_.bottom < em(4)) edges_ = {};

    const vec2 low(edges_.left, edges_.top), room = window - low - vec2(edges_.right, edges_.bottom);
    vec2 size = room;
    if (state.shows_render_panel) {
        const vec2 wanted = state.render.size;
        size = wanted * std::min(room.x / wanted.x, room.y / wanted.y);
    }
    const vec2 corner = glm::round(low + 0.5f * (room - size));
    picture_ = {corner / window, (corner + glm::max(glm::round(size), 1.0f)) / window};
    state.picture_aspect = size.x / size.y;
    name_widget("picture", to_imgui(corner), to_imgui(corner + size));
}

PictureArea Overlay::picture_area(const Camera& camera) const {
    const vec2 window(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
    return {picture_.low * window, (picture_.high - picture_.low) * window, camera};
}

bool Overlay::show_gizmo(Document& document, State& state, const Input& input) {
    const PictureArea area = picture_area(state.camera);
    if (const auto& region = state.region) {
        PictureArea::canvas().AddRect(to_imgui(area.low + region->low * area.size),
                                      to_imgui(area.low + region->high * area.size), colors::accent);
    }
    return gizmo_.show(document, state, area, has_taken_press_ ? std::nullopt : input.left_press);
}

void Overlay::show_panels(const CommandTarget& target) {
    auto& [state, workspace, requests] = target;
    if (edges_.top > 0) show_menu_bar(target);
    if (state.shows_help) show_help();
    if (!workspace.document()) return;
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const float height = window.y - edges_.top - edges_.bottom;
    if (edges_.bottom > 0) {
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImGui::GetStyle().ItemSpacing);
        ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, ImVec2(1, 1));
        begin_docked("timings", {0, window.y - edges_.bottom}, {window.x, edges_.bottom},
                     ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
        ImGui::PopStyleVar(2);
        show_timeline(*workspace.document(), state);
        show_compact_timings(*workspace.stream(), state, requests);
        ImGui::End();
    }
    if (edges_.left > 0) {
        begin_docked("details", {0, edges_.top}, {edges_.left, height});
        show_timings(*workspace.stream(), state);
        ImGui::Separator();
        show_strategy_and_device(workspace, state);
        ImGui::End();
    }
    if (edges_.right > 0) {
        begin_docked("editor", {window.x - edges_.right, edges_.top}, {edges_.right, height});
        state.selection.keep_existing(workspace.document()->scene());
        state.shows_render_panel ? show_render_panel(workspace, state)
                                 : editor_.show(target, gizmo_.bounds(*workspace.document(), state.selection));
        ImGui::End();
    }
    show_instruments(*workspace.stream(), state);
}

/// `corner` says in which corner of the room between the panels it lies, from (0, 0) to (1, 1).
void Overlay::begin_floating(const char* id, ImVec2 corner) const {
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const vec2 low = vec2(edges_.left, edges_.top) + margin(),
               high = vec2(window.x - edges_.right, window.y - edges_.bottom) - margin();
    // If that room is too narrow, it may cover the panel on its other side.
    const float width = corner.x > 0 ? high.x - margin() : window.x - margin() - low.x;
    ImGui::SetNextWindowSizeConstraints({0, 0}, {std::max(width, 1.0f), std::max(high.y - low.y, 1.0f)});
    begin_panel(id, to_imgui(glm::mix(low, high, vec2(corner.x, corner.y))), corner,
                ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_HorizontalScrollbar);
    name_widget(
        id, ImGui::GetWindowPos(),
        {ImGui::GetWindowPos().x + ImGui::GetWindowWidth(), ImGui::GetWindowPos().y + ImGui::GetWindowHeight()});
}

void Overlay::show_help() const {
    begin_floating("help", {0, 0});
    if (ImGui::BeginTable("gestures", 2, ImGuiTableFlags_SizingFixedFit)) {
        for (const auto& [input, action] : gestures()) {
            ImGui::TableNextRow(0, em(1.3f));
            ImGui::TableNextColumn();
            text(input, colors::accent);
            ImGui::TableNextColumn();
            ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.7f));
            text(action);
        }
        ImGui::EndTable();
    }
    ImGui::End();
}

void Overlay::show_instruments(const FrameStream& stream, const State& state) {
    const bool shows_legend = state.trace.layer == Layer::cost && state.shows_overlay;
    if (state.shows_help || (!stream.test() && !state.shows_runtime && !shows_legend)) return;
    begin_floating("instruments", {0, 0});
    if (shows_legend)
        text(fmt::format("Nodes and triangle pairs that a camera ray visits: 0 is black, {} white.", HOTTEST_COST));
    if (stream.test()) show_test(*stream.test());
    if (state.shows_runtime) runtime_.show(stream.queue().kernel_memory());
    ImGui::End();
}

void Overlay::show_status(const Workspace& workspace, const Notices& notices, Requests& requests) {
    const std::string activity = workspace.activity();
    if (activity.empty()) {
        since_activity_.reset();
    } else if (!since_activity_) {
        since_activity_.emplace();
    }
    const bool shows_activity = since_activity_ && since_activity_->milliseconds() > activity_delay_ms;
    if (!shows_activity && !notices.has_message() && workspace.build_log().empty()) return;

    begin_floating("status", {1, 1});
    ImGui::PushTextWrapPos(std::min(em(44), 0.8f * (ImGui::GetIO().DisplaySize.x - edges_.right)));
    if (shows_activity) {
        ImGui::AlignTextToFramePadding();
        text(fmt::format("{}… {:.0f} s", activity, since_activity_->milliseconds() / 1000), colors::accent);
        if (workspace.can_cancel()) {
            ImGui::SameLine();
            requests.cancel |= button("Cancel");
        }
    }
    if (notices.has_message()) text(notices.message(), notices.is_error() ? colors::error : colors::text);
    if (!workspace.build_log().empty()) {
        text("The last good kernels are still in use.", colors::warning);
        text(workspace.build_log(), colors::error);
    }
    ImGui::PopTextWrapPos();
    ImGui::End();
}

void Overlay::draw() const {
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace rayscope::viewer

#include <fmt/core.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <utility>

#include "scene/animation.hpp"
#include "viewer/overlay/editor/editor.hpp"
#include "viewer/overlay/editor/fields.hpp"

namespace rayscope::viewer {
namespace {

void edit_lens(Camera& camera) {
    const float distance = glm::distance(camera.position, camera.target);
    edit_amount("Near distance", camera.near_distance, 0.1f * distance, max_coordinate);
    tooltip("The camera sees nothing that is nearer than this.");
    if (camera.orthographic_height > 0) return;
    edit_number("Field of view", camera.fov, 1, 150, "%.0f°");
    edit_amount("Aperture", camera.aperture, 0.01f * distance, distance);
    tooltip("The lens's radius, in the scene's units.");
    edit_amount("Focus distance", camera.focus_distance, distance, max_coordinate);
    tooltip("0 focuses on the target. Shift + click focuses on a point of the picture.");
}

/// Stores the current view as one of the scene's cameras. It replaces any camera of the same name.
void store_view(Document& document, State& state, const std::string& name) {
    std::vector<Camera> cameras = document.scene().cameras;
    state.camera.name = name.empty() ? fmt::format("view {}", cameras.size() + 1) : name;
    stop_animating(state.camera);
    state.camera_index = std::ranges::find(cameras, state.camera.name, &Camera::name) - cameras.begin();
    cameras.resize(std::max(cameras.size(), state.camera_index + 1));
    cameras[state.camera_index] = state.camera;
    document.set_cameras(std::move(cameras));
}

void show_views(Document& document, State& state, std::string& new_name) {
    const std::vector<Camera>& cameras = document.scene().cameras;
    ImGui::BeginChild("views", {0, em(7)}, true);
    for (size_t i = 0; i < cameras.size(); ++i) {
        if (selectable(fmt::format("{}  {}", i + 1, cameras[i].name), i == state.camera_index, static_cast<int>(i))) {
            state.use_camera(document, i);
        }
    }
    ImGui::EndChild();
    ImGui::SetNextItemWidth(em(10));
    const bool enters =
        ImGui::InputTextWithHint("##name", "name of this view", &new_name, ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::SameLine();
    if (button("Store") || enters) store_view(document, state, std::exchange(new_name, {}));
    ImGui::SameLine();
    if (button("Remove", cameras.size() > 1 && state.camera_index < cameras.size())) {
        std::vector<Camera> others = cameras;
        others.erase(others.begin() + state.camera_index);
        document.set_cameras(std::move(others));
    }
}

void show_sampling(ivec2 picture_size, State& state) {
    choose_enum("Integrator", state.trace.integrator);
    ImGui::SliderFloat(labelled("Render scale").c_str(), &state.render_scale, min_render_scale, 1, "%.3f", linear);
    tooltip(fmt::format("The picture has {}×{} pixels.", picture_size.x, picture_size.y));
    ImGui::SliderFloat(labelled("Frame target").c_str(), &state.frame_target_ms, 0, 200,
                       state.frame_target_ms > 0 ? "%.0f ms" : "none", linear);
    tooltip("While anything moves, the picture shrinks until a frame takes no longer.");
    ImGui::Checkbox(labelled("Denoise").c_str(), &state.denoises);
    constexpr std::string_view denoisers[] = {"automatic", "network", "filter"};
    if (size_t index = state.denoiser ? static_cast<size_t>(*state.denoiser) + 1 : 0;
        choose(labelled("Denoiser"), denoisers, index)) {
        state.denoiser = index == 0 ? std::nullopt : std::optional(static_cast<Denoiser>(index - 1));
    }
    tooltip("The network gives the cleaner picture. The automatic choice takes the filter if the network is too slow.");
    ImGui::Checkbox(labelled("Guiding").c_str(), &state.trace.guiding);
    tooltip("Paths learn where the light comes from. A model in the open needs none of that, and is not guided.");
    ImGui::SliderInt(labelled("Bounces").c_str(), &state.trace.bounces, 0, max_bounces, "%d", logarithmic);
    ImGui::SliderInt(labelled("Samples/frame").c_str(), &state.samples_per_frame, 1, 64, "%d", logarithmic);
    ImGui::SliderInt(labelled("Sample limit").c_str(), &state.sample_limit, 1, max_samples, "%d", logarithmic);
}

}  // namespace

void show_camera(Document& document, State& state, std::string& new_name) {
    show_views(document, state, new_name);
    Camera camera = state.camera;
    edit_position("Position", camera.position, document.scene().world_offset, drag_step(document));
    edit_position("Target", camera.target, document.scene().world_offset, drag_step(document));
    edit_lens(camera);
    if (camera != state.camera && camera.position != camera.target) document.set_viewpoint(state.camera, camera);
}

void show_picture_settings(Document& document, ivec2 picture_size, State& state) {
    Look look = state.look();
    edit_flag("Auto exposure", look.display.auto_exposure);
    edit_number("Exposure", look.display.exposure, -12, 12, "%+.1f EV");
    choose_enum("Tone map", look.display.tone_map);
    edit_flag("Transparent", look.transparent_background);
    if (look.transparent_background) edit_flag("   behind glass", look.transparent_glass);
    choose_enum("Pixel filter", look.filter);
    if (look != state.look()) document.set_look(state.trace, state.display, look);
    choose_enum("Layer", state.trace.layer, viewable_layers());
    if (begin_section("Sampling", true)) show_sampling(picture_size, state);
}

}  // namespace rayscope::viewer

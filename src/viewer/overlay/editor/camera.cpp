#include <fmt/core.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <utility>

#include "viewer/overlay/editor/fields.hpp"
#include "viewer/overlay/editor/tabs.hpp"

namespace rayscope::viewer {
namespace {

void edit_lens(Camera& camera) {
    const float reach = glm::distance(camera.position, camera.target);
    if (camera.orthographic_height > 0) return;
    edit_number("Field of view", camera.fov, 1, 150, "%.0f°");
    edit_amount("Aperture", camera.aperture, 0.01f * reach, reach);
    tooltip("The lens's radius, in the scene's units.");
    edit_amount("Focus distance", camera.focus_distance, reach, max_coordinate);
    tooltip("0 focuses on the target. Shift + click focuses on a point of the picture.");
}

/// A view of the same name gives way.
void store_view(Document& document, State& state, const std::string& name) {
    std::vector<Camera> cameras = document.scene().cameras;
    state.camera.name = name.empty() ? fmt::format("view {}", cameras.size() + 1) : name;
    state.camera.mount.reset();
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
    ImGui::SetNextItemWidth(em(11));
    const bool enters =
        ImGui::InputTextWithHint("##name", "name of this view", &new_name, ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::SameLine();
    if (button("Store") || enters) store_view(document, state, std::exchange(new_name, {}));
    ImGui::SameLine();
    if (button("Remove", cameras.size() > 1 && state.camera_index < cameras.size())) {
        std::vector<Camera> rest = cameras;
        rest.erase(rest.begin() + state.camera_index);
        document.set_cameras(std::move(rest));
    }
}

}  // namespace

void show_camera(Document& document, State& state, std::string& new_name) {
    show_views(document, state, new_name);
    Camera camera = state.camera;
    edit_vector("Position", camera.position, step_in(document));
    edit_vector("Target", camera.target, step_in(document));
    edit_lens(camera);
    if (camera != state.camera && camera.position != camera.target) document.set_viewpoint(state.camera, camera);
}

}  // namespace rayscope::viewer

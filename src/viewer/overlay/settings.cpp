#include <fmt/core.h>

#include "viewer/overlay/sections.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

constexpr ImGuiSliderFlags linear = ImGuiSliderFlags_AlwaysClamp;
constexpr ImGuiSliderFlags logarithmic = linear | ImGuiSliderFlags_Logarithmic;

void show_axis(const Axis& axis, const Device& device, const Presentation& presentation, State& state) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    const bool sides_differ = axis.get(state.sides[0].strategy) != axis.get(state.sides[1].strategy);
    text(axis.name, sides_differ ? colors::accent : colors::faint);
    tooltip(axis.help);
    for (size_t side = 0; side < side_names.size(); ++side) {
        Strategy& strategy = state.sides[side].strategy;
        const auto obstacle = [&](size_t value) {
            const Strategy next = changed(strategy, std::array{Choice{&axis, value}});
            return presentation.obstacle(next.present) + objection_to(next, device);
        };
        ImGui::TableNextColumn();
        ImGui::SetNextItemWidth(-FLT_MIN);
        size_t value = axis.get(strategy);
        if (choose(fmt::format("##{} {}", axis.name, side), axis.values, value, obstacle)) axis.set(strategy, value);
    }
}

void show_strategies(const Device& device, const Presentation& presentation, State& state) {
    if (!ImGui::BeginTable("strategies", 1 + side_names.size(), ImGuiTableFlags_SizingStretchSame)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableNextColumn();
    for (size_t side = 0; side < side_names.size(); ++side) {
        ImGui::TableNextColumn();
        if (ImGui::RadioButton(side_names[side], state.side == side)) state.side = side;
    }
    for (const Axis& axis : strategy_axes()) show_axis(axis, device, presentation, state);
    ImGui::EndTable();
}

void show_sampling(ivec2 picture_size, State& state) {
    choose_enum("Integrator", state.trace.integrator);
    ImGui::SliderFloat(labelled("Render scale").c_str(), &state.render_scale, least_render_scale, 1, "%.3f", linear);
    tooltip(fmt::format("The picture has {}×{} pixels.", picture_size.x, picture_size.y));
    ImGui::SliderInt(labelled("Bounces").c_str(), &state.trace.bounces, 0, max_bounces, "%d", logarithmic);
    ImGui::SliderInt(labelled("Samples a frame").c_str(), &state.samples_a_frame, 1, 64, "%d", logarithmic);
    ImGui::SliderInt(labelled("Sample limit").c_str(), &state.sample_limit, 1, max_samples, "%d", logarithmic);
}

void show_display(State& state) {
    choose_enum("Layer", state.trace.layer);
    ImGui::Checkbox(labelled("Auto exposure").c_str(), &state.display.auto_exposure);
    ImGui::SliderFloat(labelled("Exposure").c_str(), &state.display.exposure, -12, 12, "%+.1f EV", linear);
    choose_enum("Tone map", state.display.tone_map);
    ImGui::Checkbox(labelled("Vsync").c_str(), &state.vsync);
}

void show_camera(const SceneSummary& scene, State& state) {
    std::vector<std::string> names(scene.cameras.size());
    for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("{}  {}", i + 1, scene.cameras[i].name);
    size_t index = state.camera_index;
    if (choose(labelled("Camera"), std::vector<std::string_view>(names.begin(), names.end()), index)) {
        state.use_camera(scene, index);
    }

    Camera& camera = state.camera;
    const float reach = glm::distance(camera.position, camera.target);
    // A slider rounds to the decimals that it shows, and a scene may have any scale.
    const std::string length = fmt::format("%.{}f", std::clamp(3 - static_cast<int>(std::log10(reach)), 0, 12));
    ImGui::BeginDisabled(camera.orthographic_height > 0);
    ImGui::SliderFloat(labelled("Field of view").c_str(), &camera.fov, 1, 150, "%.0f°", linear);
    ImGui::SliderFloat(labelled("Aperture").c_str(), &camera.aperture, 0, 0.05f * reach, length.c_str(), linear);
    tooltip("The lens's radius, in the scene's units.");
    ImGui::SliderFloat(labelled("Focus distance").c_str(), &camera.focus_distance, 0, 3 * reach, length.c_str(),
                       linear);
    tooltip("0 focuses on the point that the camera orbits.");
    ImGui::EndDisabled();
}

void show_scene(const SceneSummary& scene) {
    wrapped_text(fmt::format("{}: {} triangles", scene.name, scene.triangles));
    if (scene.warnings.empty()) text("No warnings.", colors::faint);
    for (const std::string& warning : scene.warnings) wrapped_text(warning, colors::warning);
}

template <class Contents>
void show_tab(const char* label, Contents contents) {
    if (!ImGui::BeginTabItem(label, nullptr, ImGuiTabItemFlags_NoTooltip)) return;
    contents();
    ImGui::EndTabItem();
}

}  // namespace

void show_device(const Device& device, const Presentation& presentation, const State& state) {
    wrapped_text(device.name);
    tooltip(fmt::format("{}\n{}\ndriver {}", device.platform, device.version, device.driver));
    const Present way = state.sides[state.side].strategy.present;
    text("Presents by", colors::faint);
    ImGui::SameLine(0, em(0.25f));
    text(name_of(way), colors::accent);
    const auto obstacles = presentation.obstacles_above(way);
    if (obstacles.empty()) {
        ImGui::SameLine(0, 0);
        text(way == presentation.choose({}) ? ", the best way" : ", as chosen", colors::faint);
    }
    for (const std::string& line : obstacles) wrapped_text("No " + line, colors::faint);
    if (device.is_cpu) wrapped_text("Too slow? P previews, and - shrinks the picture.", colors::warning);
}

void show_settings(const Device& device, const SceneSummary& scene, const FrameStream& stream,
                   const Presentation& presentation, State& state) {
    if (!ImGui::BeginTabBar("settings")) return;
    show_tab("Strategy", [&] { show_strategies(device, presentation, state); });
    show_tab("Sampling", [&] { show_sampling(stream.picture_size(), state); });
    show_tab("Display", [&] { show_display(state); });
    show_tab("Camera", [&] { show_camera(scene, state); });
    show_tab(scene.warnings.empty() ? "Scene###scene" : "Scene (!)###scene", [&] { show_scene(scene); });
    ImGui::EndTabBar();
}

}  // namespace rayscope::viewer

#include <fmt/core.h>

#include "measure/statistics.hpp"
#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

using Summaries = std::array<std::optional<FrameTiming>, side_names.size()>;
using Stages = std::vector<StageTime>;

ImU32 color_of(const Stages& stages, std::string_view name) {
    // Stepping the hue by the golden angle keeps neighbouring stages distinct, however many there are.
    const auto index = std::ranges::find(stages, name, &StageTime::name) - stages.begin();
    return ImColor::HSV(std::fmod(0.58f + 0.381966f * index, 1.0f), 0.55f, 0.92f);
}

std::string format_ms(std::optional<double> ms) {
    return ms ? fmt::format("{:.{}f}", *ms, *ms < 100 ? 3 : 1) : "n/a";
}

template <class Cell>
void show_sides(const Summaries& summaries, size_t active, Cell cell) {
    for (size_t side = 0; side < summaries.size(); ++side) {
        ImGui::TableNextColumn();
        if (summaries[side]) right_aligned_text(cell(*summaries[side]), side == active ? colors::text : colors::faint);
    }
}

void show_stage_name(const StageTime& stage, ImU32 color) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    if (!stage.on_host) {
        ImGui::GetWindowDrawList()->AddCircleFilled({corner.x + em(0.35f), corner.y + em(0.55f)}, em(0.28f), color);
    }
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(1));
    text(stage.name);
    if (!stage.on_host) return;
    ImGui::SameLine();
    text("host", colors::faint);
    tooltip("Measured by the host's clock, and left out of the plot.");
}

void show_stages(const Stages& stages, const Summaries& summaries, size_t active) {
    if (!ImGui::BeginTable("stages", 1 + side_names.size())) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch);
    for (const char* name : side_names) ImGui::TableSetupColumn(name, ImGuiTableColumnFlags_WidthFixed, em(4));
    ImGui::TableNextColumn();
    text("Stage, in ms", colors::faint);
    for (size_t side = 0; side < side_names.size(); ++side) {
        ImGui::TableNextColumn();
        right_aligned_text(side_names[side], side == active ? colors::accent : colors::faint);
    }
    for (const StageTime& stage : stages) {
        ImGui::TableNextColumn();
        show_stage_name(stage, color_of(stages, stage.name));
        show_sides(summaries, active, [&](const FrameTiming& summary) {
            const auto found = std::ranges::find(summary.stages, stage.name, &StageTime::name);
            return found == summary.stages.end() ? "–" : format_ms(found->ms);
        });
    }
    ImGui::TableNextColumn();
    text("Device", colors::accent);
    tooltip("From the start of a frame's first OpenCL command to the end of its last.");
    show_sides(summaries, active, [](const FrameTiming& summary) { return format_ms(summary.device_ms); });
    ImGui::TableNextColumn();
    text("Frame", colors::accent);
    tooltip("Wall-clock time between completed frames. Vsync lengthens it.");
    show_sides(summaries, active, [](const FrameTiming& summary) { return format_ms(summary.frame_ms); });
    ImGui::EndTable();
}

std::string compare_sides(const Histories& histories, const Summaries& summaries) {
    if (!summaries[0] || !summaries[1]) return "Space switches between A and B.";
    const FrameConfig &a = histories[0].config(), &b = histories[1].config();
    if (a.view != b.view || a.samples != b.samples) return "A and B were timed on different views.";
    if (!summaries[0]->device_ms || !summaries[1]->device_ms) return "The driver's times are unusable.";
    return fmt::format("B seems to take {:.2f}× as long. T tests that.",
                       *summaries[1]->device_ms / *summaries[0]->device_ms);
}

double plotted_ms(const StageTime& stage) {
    return stage.on_host ? 0 : stage.ms.value_or(0);
}

/// Returns the top of the plot's scale: a round number of milliseconds that only rare outliers exceed.
double plot_top(const History& history) {
    std::vector<double> totals;
    for (const FrameTiming& frame : history.frames()) {
        double& total = totals.emplace_back(1e-3);
        for (const StageTime& stage : frame.stages) total += plotted_ms(stage);
    }
    return totals.empty() ? 1 : round_number_above(1.1 * quantile(totals, 0.95));
}

/// Draws a bar for each frame, with its stages stacked and the newest at the right.
void show_plot(const Stages& stages, const History& history) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, em(4)});
    const ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(min, max, ImGui::GetColorU32(ImGuiCol_FrameBg));
    const double top = plot_top(history);
    const float bar = (max.x - min.x) / History::length;
    float x = max.x - bar * history.frames().size();
    for (const FrameTiming& frame : history.frames()) {
        float y = max.y;
        for (const StageTime& stage : frame.stages) {
            const float above = std::max<float>(min.y, y - plotted_ms(stage) / top * (max.y - min.y));
            if (above < y) canvas.AddRectFilled({x, above}, {x + bar, y}, color_of(stages, stage.name));
            y = above;
        }
        x += bar;
    }
    const std::string label = fmt::format(" {:g} ms ", top);
    const ImVec2 size = ImGui::CalcTextSize(label.c_str());
    canvas.AddRectFilled(min, {min.x + size.x, min.y + size.y}, ImGui::GetColorU32(ImGuiCol_PopupBg, 0.8f));
    canvas.AddText(min, colors::faint, label.c_str());
}

void show_figure(const std::string& value, std::string_view caption) {
    ImGui::TableNextColumn();
    ImGui::PushFont(large_font());
    text(value);
    ImGui::PopFont();
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
    text(caption, colors::faint);
}

void show_figures(const std::optional<FrameTiming>& summary, uint32_t samples, bool is_paused) {
    if (!ImGui::BeginTable("figures", 3, ImGuiTableFlags_SizingStretchSame)) return;
    const auto figure = [](double value) { return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100); };
    show_figure(summary ? figure(summary->frame_ms) : "–", "ms per frame");
    show_figure(summary ? figure(summary->rays / summary->frame_ms / 1000) : "–", "Mrays/s");
    show_figure(std::to_string(samples), is_paused ? "samples, done" : "samples");
    if (is_paused) tooltip("Rendering has paused at the sample limit. N restarts it.");
    ImGui::EndTable();
}

/// Shows a row of the Strategy tab, with a list of the axis's values for each side. `get` and `set` read and write the
/// index of a side's value. Values that the device or the window cannot run are disabled.
template <class Get, class Set>
void show_axis(const AxisDescription& axis, Get get, Set set, const Presentation& presentation, SidePair& sides) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    text(axis.name, get(sides[0]) != get(sides[1]) ? colors::accent : colors::faint);
    tooltip(axis.help);
    for (size_t index = 0; index < sides.size(); ++index) {
        Side& side = sides[index];
        const auto why_disabled = [&](size_t value) {
            Side next = side;
            set(next, value);
            return presentation.why_unavailable(next.present) +
                   objection_to(next.method.strategy, presentation.device());
        };
        ImGui::TableNextColumn();
        ImGui::SetNextItemWidth(-FLT_MIN);
        size_t value = get(side);
        if (choose(fmt::format("##{} {}", axis.name, index), axis.values, value, why_disabled)) set(side, value);
    }
}

void show_strategies(const Presentation& presentation, State& state) {
    if (!ImGui::BeginTable("strategies", 1 + side_names.size(), ImGuiTableFlags_SizingStretchSame)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableNextColumn();
    for (size_t side = 0; side < side_names.size(); ++side) {
        ImGui::TableNextColumn();
        if (ImGui::RadioButton(side_names[side], state.side_index == side)) state.side_index = side;
    }
    for (const Axis& axis : strategy_axes()) {
        const auto get = [&](const Side& side) { return axis.get(side.method.strategy); };
        const auto set = [&](Side& side, size_t value) { axis.set(side.method.strategy, value); };
        show_axis(axis, get, set, presentation, state.sides);
    }
    const auto get_present = [](const Side& side) { return static_cast<size_t>(side.present); };
    const auto set_present = [](Side& side, size_t value) { side.present = static_cast<Present>(value); };
    show_axis(present_axis(), get_present, set_present, presentation, state.sides);
    ImGui::EndTable();
    if (state.sides[0].method.kernels != state.sides[1].method.kernels)
        text("B has the edited kernels.", colors::accent);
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

void show_display(State& state) {
    choose_enum("Layer", state.trace.layer, viewable_layers());
    ImGui::Checkbox(labelled("Auto exposure").c_str(), &state.display.auto_exposure);
    ImGui::SliderFloat(labelled("Exposure").c_str(), &state.display.exposure, -12, 12, "%+.1f EV", linear);
    choose_enum("Tone map", state.display.tone_map);
    ImGui::Checkbox(labelled("Transparent").c_str(), &state.trace.transparent_background);
    ImGui::Checkbox(labelled("Vsync").c_str(), &state.vsync);
}

void show_scene(const Workspace& workspace) {
    const Document& document = *workspace.document();
    wrapped_text(fmt::format("{}: {} triangles", name_of_source(document.source()), document.triangles()));
    if (workspace.warnings().empty()) text("No warnings.", colors::faint);
    for (const std::string& warning : workspace.warnings()) wrapped_text(warning, colors::warning);
}

void choose_device(Workspace& workspace, Present way) {
    const Device& device = workspace.presentation().device();
    const std::vector<Device>& devices = workspace.devices();
    std::vector<std::string_view> names(devices.size());
    std::ranges::transform(devices, names.begin(), &Device::name);
    const size_t current = std::ranges::find(devices, device.index, &Device::index) - devices.begin();
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (size_t index = current; choose("##device", names, index) && index != current) {
        workspace.switch_device(devices[index]);
    }
    wrapped_text(fmt::format("{}, driver {}", device.platform, device.driver), colors::faint);
    for (const std::string& line : workspace.presentation().reasons_against_faster_than(way))
        wrapped_text("No " + line, colors::faint);
}

}  // namespace

void show_timings(const FrameStream& stream, const State& state) {
    const Histories& histories = stream.histories();
    const Summaries summaries = {histories[0].summary(), histories[1].summary()};
    const Stages stages = merged_stages(
        std::array{summaries[0].value_or(FrameTiming()).stages, summaries[1].value_or(FrameTiming()).stages});
    show_stages(stages, summaries, state.side_index);
    const bool is_paused = static_cast<int>(stream.picture_samples()) >= state.sample_limit;
    text(stream.test()                               ? "These are recent frames. Trust the test instead."
         : is_paused && !summaries[state.side_index] ? "Paused. Press N to restart and time this side."
                                                     : compare_sides(histories, summaries),
         colors::faint);
    show_plot(stages, histories[state.side_index]);
    show_figures(summaries[state.side_index], stream.picture_samples(), is_paused);
}

void show_device(const Presentation& presentation, const State& state) {
    wrapped_text(presentation.device().name);
    const Present way = state.active_side().present;
    text("Presents by", colors::faint);
    ImGui::SameLine(0, em(0.25f));
    text(name_of(way), colors::accent);
    ImGui::SameLine(0, 0);
    text(!presentation.reasons_against_faster_than(way).empty() ? "; the Device tab says why"
         : way == presentation.choose({})                       ? ", the best way"
                                                                : ", as chosen",
         colors::faint);
    if (presentation.device().is_cpu) wrapped_text("Too slow? P previews, and - shrinks the picture.", colors::warning);
}

void show_settings(Workspace& workspace, State& state) {
    if (!ImGui::BeginTabBar("settings")) return;
    const Presentation& presentation = workspace.presentation();
    show_tab("Strategy", [&] { show_strategies(presentation, state); });
    show_tab("Sampling", [&] { show_sampling(workspace.stream()->picture_size(), state); });
    show_tab("Display", [&] { show_display(state); });
    show_tab("Device", [&] { choose_device(workspace, state.active_side().present); });
    show_tab(workspace.warnings().empty() ? "Scene###scene" : "Scene (!)###scene", [&] { show_scene(workspace); });
    ImGui::EndTabBar();
}

}  // namespace rayscope::viewer

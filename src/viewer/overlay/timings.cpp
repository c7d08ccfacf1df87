#include <fmt/core.h>

#include "measure/statistics.hpp"
#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

using Summaries = std::array<std::optional<FrameTiming>, side_names.size()>;
using Stages = std::vector<StageTime>;

/// A stage keeps the colour that it got when it first appeared.
ImU32 color_of(std::string_view name) {
    static std::map<std::string, size_t, std::less<>> indices;
    const size_t index = indices.try_emplace(std::string(name), indices.size()).first->second;
    // Stepping the hue by the golden angle keeps neighbouring stages distinct, however many there are.
    return ImColor::HSV(std::fmod(0.58f + 0.381966f * index, 1.0f), 0.55f, 0.92f);
}

std::string format_ms(std::optional<double> ms) {
    return ms ? fmt::format("{:.{}f}", *ms, *ms < 100 ? 3 : 1) : "n/a";
}

std::string format_figure(double value) {
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100);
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
        show_stage_name(stage, color_of(stage.name));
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
    // The sides were timed at different moments, so a small difference may be only a drift of the device's speed.
    const double ratio = *summaries[1]->device_ms / *summaries[0]->device_ms;
    if (std::abs(std::log(ratio)) < 0.2) return "A and B are close. T tests which is faster.";
    return fmt::format("B seems to take {:.1f}× as long. T tests that.", ratio);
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
void show_plot(const History& history) {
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
            if (above < y) canvas.AddRectFilled({x, above}, {x + bar, y}, color_of(stage.name));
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
    show_figure(summary ? format_figure(summary->frame_ms) : "–", "ms per frame");
    show_figure(summary ? format_figure(summary->rays / summary->frame_ms / 1000) : "–", "Mrays/s");
    show_figure(std::to_string(samples), fmt::format("sample{}{}", samples == 1 ? "" : "s", is_paused ? ", done" : ""));
    if (is_paused) tooltip("Rendering has paused at the sample limit. N restarts it.");
    ImGui::EndTable();
}

/// Each stage gets a length in proportion to its time, and its name and its time where those fit.
void show_stage_bar(const FrameTiming& summary, float width) {
    ImGui::Dummy({std::max(width, 1.0f), ImGui::GetFrameHeight()});
    const ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(min, max, ImGui::GetColorU32(ImGuiCol_FrameBg));
    double total = 1e-9;
    for (const StageTime& stage : summary.stages) total += plotted_ms(stage);
    float left = min.x;
    std::string all;
    for (const StageTime& stage : summary.stages) {
        const float right = left + plotted_ms(stage) / total * (max.x - min.x);
        canvas.AddRectFilled({left, min.y}, {right, max.y}, color_of(stage.name));
        const std::string label = fmt::format(" {} {:.2f}", stage.name, plotted_ms(stage));
        if (ImGui::CalcTextSize(label.c_str()).x < right - left)
            canvas.AddText({left, min.y + ImGui::GetStyle().FramePadding.y}, IM_COL32(10, 12, 16, 255), label.c_str());
        if (plotted_ms(stage) > 0)
            all += fmt::format("{}{}: {} ms", all.empty() ? "" : "\n", stage.name, format_ms(stage.ms));
        left = right;
    }
    if (!all.empty()) tooltip(all);
}

}  // namespace

void show_timings(const FrameStream& stream, const State& state) {
    const Histories& histories = stream.histories();
    const Summaries summaries = {histories[0].summary(), histories[1].summary()};
    const Stages stages = merged_stages(
        std::array{summaries[0].value_or(FrameTiming()).stages, summaries[1].value_or(FrameTiming()).stages});
    show_stages(stages, summaries, state.side_index);
    const bool is_paused = static_cast<int>(stream.picture_samples()) >= state.sample_limit && !stream.is_sampling();
    const std::optional<Comparison> tested = stream.tested_ratio();
    text(tested                ? fmt::format("In the test, B takes {:.3f}× as long.", tested->ratio)
         : stream.is_testing() ? "These are recent frames. Trust the test instead."
         : is_paused && !summaries[state.side_index] ? "Paused. Press N to restart and time this side."
                                                     : compare_sides(histories, summaries),
         colors::faint);
    show_plot(histories[state.side_index]);
    show_figures(summaries[state.side_index], stream.picture_samples(), is_paused);
}

void show_compact_timings(const FrameStream& stream, State& state, Requests& requests) {
    if (toggle_button("Details", state.shows_details)) state.shows_details ^= true;
    tooltip("Each stage's time, the strategies of A and B, and the device.");
    for (size_t side = 0; side < side_names.size(); ++side) {
        ImGui::SameLine(0, side == 0 ? -1 : 1);
        if (toggle_button(side_names[side], state.side_index == side)) state.side_index = side;
        tooltip("Two strategies that give the same picture. Space switches between them.");
    }
    ImGui::SameLine();
    requests.test |= toggle_button("Test", stream.test().has_value());
    tooltip("Tests whether B is faster than A.");
    ImGui::SameLine();
    const std::optional<FrameTiming> summary = stream.histories()[state.side_index].summary();
    show_stage_bar(summary.value_or(FrameTiming()), ImGui::GetContentRegionAvail().x - em(19));
    ImGui::SameLine();
    const std::string speed = summary ? fmt::format("{} ms    {} Mrays/s    ", format_figure(summary->frame_ms),
                                                    format_figure(summary->rays / summary->frame_ms / 1000))
                                      : "";
    right_aligned_text(
        fmt::format("{}{} sample{}", speed, stream.picture_samples(), stream.picture_samples() == 1 ? "" : "s"));
}

}  // namespace rayscope::viewer

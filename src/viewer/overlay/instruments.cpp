#include <fmt/core.h>

#include <utility>

#include "core/log.hpp"
#include "measure/report/report.hpp"
#include "measure/statistics.hpp"
#include "viewer/overlay/panels.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

float test_width() {
    return std::min(em(30), ImGui::GetIO().DisplaySize.x - em(4));
}

/// An area to draw in, with coordinates from (0, 0) at its top left to (1, 1) at its bottom right.
class Chart {
public:
    explicit Chart(float height) {
        ImGui::Dummy({test_width(), height});
        low_ = ImGui::GetItemRectMin();
        size_ = ImGui::GetItemRectSize();
        box({0, 0}, {1, 1}, ImGui::GetColorU32(ImGuiCol_FrameBg));
    }

    void box(vec2 from, vec2 to, ImU32 color) const { canvas_.AddRectFilled(point(from), point(to), color); }

    /// `anchor` is both the label's position in the chart and its alignment, so that the label always stays inside.
    void label(vec2 anchor, const std::string& words, ImU32 color = colors::faint) const {
        const ImVec2 at = point(anchor), size = ImGui::CalcTextSize(words.c_str());
        canvas_.AddText({at.x - anchor.x * size.x, at.y - anchor.y * size.y}, color, words.c_str());
    }

private:
    ImVec2 point(vec2 anchor) const { return {low_.x + anchor.x * size_.x, low_.y + anchor.y * size_.y}; }

    ImDrawList& canvas_ = *ImGui::GetWindowDrawList();
    ImVec2 low_, size_;
};

void show_distributions(const AbResult& result) {
    constexpr int bins = 50;
    const auto [low, high, heights] = histograms_of(result.frame_ms, bins);
    const Chart chart(em(6));
    for (int i = 0; i < bins; ++i) {
        const double left = 1.0 * i / bins, right = (i + 0.85) / bins;
        chart.box({left, 0.5 - 0.45 * heights[0][i]}, {right, 0.5}, colors::accent);
        chart.box({left, 0.5}, {right, 0.5 + 0.45 * heights[1][i]}, colors::warning);
    }
    chart.label({0, 0.3}, " A", colors::accent);
    chart.label({0, 0.7}, " B", colors::warning);
    chart.label({0, 1}, fmt::format(" {:.2f} ms", low));
    chart.label({1, 1}, fmt::format("{:.2f} ms ", high));
}

void show_interval(const Comparison& outcome) {
    const double margin = Criteria().margin,
                 half_range = 1.6 * std::max({3 * margin, 1 - outcome.low, outcome.high - 1});
    const auto across = [&](double ratio) { return 0.5 + 0.5 * (ratio - 1) / half_range; };
    const Chart chart(em(1.6f));
    chart.box({across(1 - margin), 0}, {across(1 + margin), 1}, IM_COL32(255, 255, 255, 45));
    chart.box({across(outcome.low), 0.4}, {across(outcome.high), 0.6}, colors::warning);
    chart.box({across(outcome.ratio) - 0.003, 0.15}, {across(outcome.ratio) + 0.003, 0.85}, colors::warning);
    chart.label({0, 0.5}, " B is faster");
    chart.label({1, 0.5}, "B is slower ");
    tooltip("B's frame time over A's, with its 95% interval. Within the band of 1%, the two are equivalent.");
}

void log_objects() {
    std::string line = fmt::format("OpenCL objects alive: {} MiB of buffers", buffer_bytes() >> 20);
    for (const ObjectCount& count : object_counts()) line += fmt::format(", {} {}", count.type, count.alive);
    log::note(line);
}

}  // namespace

void show_test(const LiveTest& test) {
    if (test.is_running()) {
        text("Testing A against B. Leave the view as it is; T stops.");
        ImGui::ProgressBar(static_cast<float>(test.progress()), {test_width(), em(0.3f)}, "");
    } else {
        ImGui::PushTextWrapPos(test_width());
        text(test.conclusion(), test.result() ? colors::text : colors::warning);
        ImGui::PopTextWrapPos();
        text("T or Esc closes this.", colors::faint);
    }
    if (!test.result()) return;
    const AbResult& result = *test.result();
    show_distributions(result);
    show_interval(result.outcome());
    Table table = comparison_table(test.is_running() ? "So far" : "Each stage", {"stage"});
    for (const StageComparison& stage : result.stages) add_comparison(table, {stage.name}, stage);
    add_comparison(table, {result.frame.name}, result.frame);
    show_table(table);
}

void show_pixel(const Picked& picked, const Scene& scene) {
    ImGui::BeginTooltip();
    text(fmt::format("Pixel {}, {}", picked.pixel.x, picked.pixel.y), colors::faint);
    const vec4 value = picked.value;
    text(fmt::format("{:.4g}   {:.4g}   {:.4g}   alpha {:.3g}", value.r, value.g, value.b, value.a));
    if (const auto& surface = picked.surface; surface && surface->instance < scene.instances.size()) {
        text(name_of_instance(scene, surface->instance.value_or(0)), colors::accent);
        text("at " + describe_in_file_space(surface->position, scene.world_offset, 4), colors::faint);
    }
    ImGui::EndTooltip();
}

void RuntimeTables::show(const std::vector<KernelMemory>& kernels) {
    constexpr double period_ms = 1000;
    const bool was_hidden = std::exchange(next_frame_, ImGui::GetFrameCount() + 1) != ImGui::GetFrameCount();
    if (was_hidden) log_objects();
    if (was_hidden || since_reset_.milliseconds() > period_ms) {
        // Calls that were counted while the tables were hidden are dropped, because they are not one second's worth.
        if (std::vector<ApiFunction> calls = api_summary(); !calls.empty() && !was_hidden) calls_ = std::move(calls);
        reset_api_summary();
        since_reset_ = {};
    }
    show_table(api_table(calls_));
    if (const uint64_t created = objects_created(calls_); created > 0) {
        text(fmt::format("{} objects were created in this second. A steady view needs none.", created),
             colors::warning);
    }
    ImGui::BeginGroup();
    auto objects = object_table(object_counts());
    objects.legend = "created counts all the objects that were made so far, and alive those that exist.";
    show_table(objects);
    ImGui::EndGroup();
    ImGui::SameLine(0, em(2));
    ImGui::BeginGroup();
    show_table(kernel_table(kernels));
    ImGui::EndGroup();
}

}  // namespace rayscope::viewer

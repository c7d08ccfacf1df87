#include "measure/bench.hpp"

#include <numeric>

namespace rayscope {
namespace {

/// Of the frames for which `value` gives something.
template <class Value>
std::optional<Summary> summarize_frames(const std::vector<FrameReport>& reports, Value value) {
    std::vector<double> values;
    for (const FrameReport& report : reports) {
        if (const std::optional<double> one = std::invoke(value, report)) values.push_back(*one);
    }
    // A clock that is wrong for most frames is not to be believed for the rest.
    return 2 * values.size() > reports.size() ? std::optional(summarize(values)) : std::nullopt;
}

std::optional<double> stage_share_of(const FrameReport& report) {
    if (!report.device_ms || *report.device_ms == 0) return std::nullopt;
    double sum = 0;
    for (const StageTime& stage : report.stages) sum += stage.on_host ? 0 : stage.ms.value_or(0);
    return sum / *report.device_ms;
}

std::optional<double> clock_ratio_of(const std::vector<FrameReport>& reports, const std::vector<double>& intervals) {
    constexpr double enough_ms = 100;
    const double host_ms = std::accumulate(intervals.begin() + 1, intervals.end(), 0.0);
    const auto first = reports.front().device_end_ms, last = reports.back().device_end_ms;
    if (!first || !last || host_ms < enough_ms || intervals.size() < 10) return std::nullopt;
    return (*last - *first) / host_ms;
}

void add_event_times(const std::vector<FrameReport>& reports, BenchResult& result) {
    result.clock_ratio = clock_ratio_of(reports, result.intervals);
    const bool clocks_agree = std::abs(result.clock_ratio.value_or(1) - 1) < 0.2;
    for (const StageTime& stage : reports.back().stages) {
        const auto summary = [&](std::optional<double> StageTime::*member) {
            return summarize_frames(reports, [&](const FrameReport& report) {
                const auto same = std::ranges::find(report.stages, stage.name, &StageTime::name);
                return same != report.stages.end() && (clocks_agree || stage.on_host) ? (*same).*member : std::nullopt;
            });
        };
        result.stages.push_back({stage.name, stage.on_host, summary(&StageTime::ms), summary(&StageTime::queued_ms),
                                 summary(&StageTime::submitted_ms)});
    }
    if (!clocks_agree) return;
    result.device_ms = summarize_frames(reports, &FrameReport::device_ms);
    if (const auto share = summarize_frames(reports, stage_share_of)) result.stage_share = share->median;
}

}  // namespace

BenchResult run_bench(Renderer& renderer, const BenchPlan& plan) {
    renderer.set_view(plan.load.view);
    // The clock starts when the last warm-up frame ends, so there is at least one.
    const int untimed = std::max(plan.warmup_frames, 1), total = untimed + plan.frames;
    BenchResult result;
    std::vector<FrameReport> reports;
    std::vector<ObjectCount> before;
    double last_ms = 0;
    for (int submitted = 0, done = 0; done < total; ++done) {
        for (; submitted < total && renderer.frames_in_flight() < timed_frames_in_flight; ++submitted) {
            if (submitted == untimed) {
                reset_api_summary();
                before = object_counts();
            }
            if (plan.advance) plan.advance(std::max(submitted - untimed, 0) / static_cast<double>(plan.frames));
            renderer.submit({plan.load.samples, plan.load.display});
        }
        FrameReport report = renderer.wait();
        const double interval = now_ms() - last_ms;
        last_ms += interval;
        if (done < untimed) continue;
        result.intervals.push_back(interval);
        result.rays_per_frame += static_cast<double>(report.rays) / plan.frames;
        result.dropped_samples += report.dropped_samples;
        reports.push_back(std::move(report));
    }

    result.api = api_summary();
    result.objects = object_counts();
    for (size_t i = 0; i < before.size(); ++i) result.objects[i].created -= before[i].created;
    result.device_bytes = buffer_bytes();
    result.frame_ms = summarize(result.intervals);
    add_event_times(reports, result);
    return result;
}

}  // namespace rayscope

#include "measure/bench.hpp"

namespace rayscope {
namespace {

std::vector<StageSummary> summarize_stages(const std::vector<FrameReport>& reports) {
    std::vector<StageSummary> stages;
    for (size_t i = 0; i < reports[0].stages.size(); ++i) {
        std::vector<double> times;
        for (const FrameReport& report : reports) {
            if (const auto ms = report.stages.at(i).ms) times.push_back(*ms);
        }
        const StageTime& stage = reports[0].stages[i];
        stages.push_back({stage.name, times.empty() ? std::nullopt : std::optional(summarize(times)), stage.on_host});
    }
    return stages;
}

}  // namespace

BenchResult run_bench(Renderer& renderer, const BenchPlan& plan) {
    renderer.set_view(plan.view);
    // The clock starts when the last warm-up frame ends, so there is at least one.
    const int untimed = std::max(plan.warmup_frames, 1), total = untimed + plan.frames;
    std::vector<FrameReport> reports;
    std::vector<double> intervals;
    const Stopwatch clock;
    double last_ms = 0;
    for (int submitted = 0, done = 0; done < total; ++done) {
        for (; submitted < total && renderer.frames_in_flight() < 2; ++submitted) {
            if (submitted == untimed) reset_api_summary();
            renderer.submit({plan.samples, plan.display});
        }
        FrameReport report = renderer.wait();
        const double interval = clock.milliseconds() - last_ms;
        last_ms += interval;
        if (done < untimed) continue;
        intervals.push_back(interval);
        reports.push_back(std::move(report));
    }

    BenchResult result{.frame_ms = summarize(intervals), .stages = summarize_stages(reports), .api = api_summary()};
    for (const FrameReport& report : reports) {
        result.rays_per_frame += static_cast<double>(report.rays) / plan.frames;
        result.dropped_samples += report.dropped_samples;
    }
    return result;
}

}  // namespace rayscope

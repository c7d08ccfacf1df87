#include "measure/bench.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rayscope {
namespace {

/// Summarises `value` over the frames for which it is not empty.
template <class Value>
std::optional<Summary> summarize_frames(const std::vector<SubmissionTimes>& frames, Value value) {
    std::vector<double> values;
    for (const SubmissionTimes& frame : frames) {
        if (const std::optional<double> one = std::invoke(value, frame)) values.push_back(*one);
    }
    // A clock that is wrong for most frames cannot be trusted for the others.
    return 2 * values.size() > frames.size() ? std::optional(summarize(values)) : std::nullopt;
}

std::optional<double> stage_share_of(const SubmissionTimes& frame) {
    if (!frame.device_ms || *frame.device_ms == 0) return std::nullopt;
    double sum = 0;
    for (const StageTime& stage : frame.stages) sum += stage.on_host ? 0 : stage.ms.value_or(0);
    return sum / *frame.device_ms;
}

std::optional<double> clock_ratio_of(const std::vector<SubmissionTimes>& frames, const std::vector<double>& intervals) {
    constexpr double enough_ms = 100;
    const double host_ms = std::accumulate(intervals.begin() + 1, intervals.end(), 0.0);
    const auto first = frames.front().device_end_ms, last = frames.back().device_end_ms;
    if (!first || !last || host_ms < enough_ms || intervals.size() < 10) return std::nullopt;
    return (*last - *first) / host_ms;
}

void add_event_times(const std::vector<SubmissionTimes>& frames, BenchResult& result) {
    result.clock_ratio = clock_ratio_of(frames, result.intervals);
    const bool clocks_agree = std::abs(result.clock_ratio.value_or(1) - 1) < 0.2;
    for (const StageTime& stage : frames.back().stages) {
        const auto summary = [&](std::optional<double> StageTime::*member) {
            return summarize_frames(frames, [&](const SubmissionTimes& frame) {
                const auto same = std::ranges::find(frame.stages, stage.name, &StageTime::name);
                return same != frame.stages.end() && (clocks_agree || stage.on_host) ? (*same).*member : std::nullopt;
            });
        };
        result.stages.push_back({stage.name, stage.on_host, summary(&StageTime::ms), summary(&StageTime::queued_ms),
                                 summary(&StageTime::submitted_ms)});
    }
    if (!clocks_agree) return;
    result.device_ms = summarize_frames(frames, &SubmissionTimes::device_ms);
    if (const auto share = summarize_frames(frames, stage_share_of)) result.stage_share = share->median;
}

}  // namespace

BenchResult run_bench(Workload& workload, const BenchPlan& plan) {
    // The clock starts when the last warm-up frame ends, so there must be at least one.
    const int untimed = std::max(plan.warmup_frames, 1), total = untimed + plan.frames;
    BenchResult result;
    std::vector<SubmissionTimes> frames;
    std::vector<ObjectCount> before;
    int submitted = 0, done = 0;
    double last_ms = 0;
    const auto try_submit = [&](size_t in_flight) {
        if (submitted == total || in_flight == timed_frames_in_flight) return false;
        if (submitted == untimed) {
            reset_api_summary();
            before = object_counts();
        }
        if (plan.advance) plan.advance(std::max(submitted - untimed, 0) / static_cast<double>(plan.frames));
        workload.submit();
        ++submitted;
        return true;
    };
    const auto collect = [&] {
        SubmissionTimes times = workload.wait();
        const double interval = now_ms() - last_ms;
        last_ms += interval;
        if (done++ < untimed) return;
        result.intervals.push_back(interval);
        frames.push_back(std::move(times));
    };
    workload.start_run();
    run_pipelined(try_submit, collect);

    result.api = api_summary();
    result.objects = object_counts();
    for (size_t i = 0; i < before.size(); ++i) result.objects[i].created -= before[i].created;
    result.device_bytes = buffer_bytes();
    result.frame_ms = summarize(result.intervals);
    add_event_times(frames, result);
    return result;
}

}  // namespace rayscope

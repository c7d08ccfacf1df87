#include "measure/workload.hpp"

#include <algorithm>
#include <cmath>

#include "compute/tracing.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace rayscope {

namespace {

struct TimedRun {
    double ms = 0;
    std::vector<std::vector<StageTime>> frames;
};

/// A run starts and ends with an idle device, so that neither side is charged for the other's work.
TimedRun run_frames(Workload& workload, int count) {
    workload.start_run();
    TimedRun run;
    const Stopwatch watch;
    const auto try_submit = [&](size_t in_flight) {
        if (count == 0 || in_flight == timed_frames_in_flight) return false;
        workload.submit();
        --count;
        return true;
    };
    run_pipelined(try_submit, [&] { run.frames.push_back(workload.wait().stages); });
    run.ms = watch.milliseconds();
    return run;
}

/// Runs another workload with profiling switched on or off.
class ProfiledWorkload final : public Workload {
public:
    ProfiledWorkload(Workload& inner, bool profiles) : inner_(inner), profiles_(profiles) {}

    void start_run() override {
        queue().set_profiling(profiles_);
        set_api_tracing(profiles_);
        inner_.start_run();
    }
    void submit() override { inner_.submit(); }
    SubmissionTimes wait() override { return inner_.wait(); }
    Queue& queue() override { return inner_.queue(); }

private:
    Workload& inner_;
    bool profiles_;
};

}  // namespace

double warm_up(Workload& workload) {
    // Some drivers finish compiling a kernel when it is first launched.
    run_frames(workload, 1);
    std::vector<double> times;
    for (const Stopwatch watch; times.empty() || watch.milliseconds() < 20;)
        times.push_back(run_frames(workload, 1).ms);
    return median(times);
}

AbResult run_ab(Workload& a, Workload& b, const AbPlan& plan, const Progress& progress) {
    constexpr double min_run_ms = 4, slow_frame_ms = 20;
    const double frame_ms = std::min(warm_up(a), warm_up(b));
    // In a run of two frames, the host's work overlaps the device's. That no longer matters if the frames are slow.
    const int enough = frame_ms > slow_frame_ms ? 1 : std::max(2, static_cast<int>(std::ceil(min_run_ms / frame_ms)));
    Experiment experiment(plan.blocks, plan.seed);
    const Stopwatch watch;
    while (true) {
        const TimedRun run = run_frames(experiment.next_side() == 0 ? a : b, plan.frames_per_run.value_or(enough));
        experiment.record(run.ms, run.frames);
        if (progress) progress(experiment.progress());
        if (!experiment.is_complete()) continue;
        AbResult result = experiment.result(plan.criteria).value();
        if (2 * watch.milliseconds() > plan.patience_ms || is_precise(result.outcome(), plan.criteria)) return result;
        experiment.add_blocks(result.blocks);
    }
}

Comparison profiling_overhead(Workload& workload) {
    ProfiledWorkload without(workload, false), with(workload, true);
    const Comparison overhead = run_ab(without, with, {}).outcome();
    with.start_run();
    return overhead;
}

SlowedWorkload::SlowedWorkload(Workload& inner, double fraction)
    : inner_(inner),
      delay_(Program(inner.queue().context(), {"delay.cl", embedded_probes().at("delay.cl"), ""}, DiskCache()),
             "delay"),
      result_(inner.queue().context().create_buffer("the delay's result", sizeof(uint32_t))) {
    const double wanted_ms = fraction * warm_up(inner);
    // The kernel's time is not quite proportional to its steps, so the number of steps is corrected a few times.
    for (int round = 0; round < 4; ++round) {
        std::vector<double> times;
        for (const auto& stages : run_frames(*this, 3).frames) {
            const auto ms = std::ranges::find(stages, delay_stage, &StageTime::name)->ms;
            if (!ms) throw Error("cannot plant a delay: the driver's event times are not plausible");
            times.push_back(*ms);
        }
        steps_ = std::clamp(steps_ * wanted_ms / std::max(median(times), 1e-3), 1.0, 1e9);
    }
}

void SlowedWorkload::submit() {
    queue().launch(delay_stage, delay_.with({{"steps", steps_}, {"result", result_}}), 1, 1);
    inner_.submit();
}

}  // namespace rayscope

#include "app/experiment_options.hpp"

#include "app/reports/reports.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"

namespace rayscope {

void ExperimentOptions::declare(Arguments& arguments) {
    arguments.option(
        "--blocks", "N",
        fmt::format("The number of blocks of four runs; more blocks give a narrower interval. Minimum: {}. Default: {}",
                    default_blocks, plan_.patience_ms > 0 ? "until the interval is narrow" : "the minimum"),
        [this](auto& text) {
            plan_.blocks = parse_integer(text, default_blocks, max_blocks);
            plan_.patience_ms = 0;
        });
    arguments.option("--frames", "N", "Frames in each run. Default: enough for 4 ms",
                     [this](auto& text) { plan_.frames_per_run = parse_integer(text, 1, 10'000); });
    arguments.option("--repeat", "N", "Repeat the experiment, and count the verdicts",
                     [this](auto& text) { repeats_ = parse_integer(text, 1, 10'000); });
    arguments.option("--plant", "PERCENT",
                     "Slow down all but the first side by this much, to check that the test finds it",
                     [this](auto& text) { planted_ = parse_number(text, 0, 1000) / 100; });
}

Outcome ExperimentOptions::run(std::string name, Workload& a, Workload& b, uint32_t seed, const Criteria& criteria,
                               ProgressBar& bar) const {
    std::optional<SlowedWorkload> slowed;
    Workload& timed_b = planted_ > 0 ? slowed.emplace(b, planted_) : b;
    Outcome outcome{std::move(name)};
    for (int repeat = 0; repeat < repeats_; ++repeat) {
        const AbPlan plan{plan_.blocks, plan_.frames_per_run, seed + repeat, criteria, plan_.patience_ms};
        const Stopwatch watch;
        outcome.runs.push_back(
            run_ab(a, timed_b, plan, [&](double fraction) { bar.show((repeat + fraction) / repeats_); }));
        outcome.seconds = std::max(outcome.seconds, watch.milliseconds() / 1000);
    }
    return outcome;
}

std::string ExperimentOptions::describe_delay() const {
    return planted_ > 0 ? fmt::format(", slowed by {:g}%", 100 * planted_) : "";
}

void TimelineOption::declare(Arguments& arguments) {
    arguments.option("--timeline", "FILE", "Write the host's calls and the device's commands as a Chrome trace",
                     [this](auto& text) { file_ = text; });
}

void TimelineOption::claim_file(FileClaims& claims) const {
    if (file_) claims.write("the timeline", *file_);
}

void TimelineOption::start() const {
    if (file_) start_timeline();
}

void TimelineOption::write(const Device& device) const {
    if (file_) write_file(*file_, chrome_trace_of(stop_timeline(), device.name));
}

}  // namespace rayscope

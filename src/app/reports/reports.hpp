#pragma once

#include "app/output.hpp"
#include "app/workbench.hpp"
#include "job/job.hpp"
#include "measure/bench.hpp"
#include "tuning/search.hpp"

/// Turns what a command found into its text, its tables and its JSON.
namespace rayscope {

// job_report.cpp

std::string text_of_job(const RenderJob& job, const JobResult& result);
Json json_of_job(const RenderJob& job, const JobResult& result);

void report_job(const RenderJob& job, const JobResult& result, const Output& output);

// bench_report.cpp

struct BenchFindings {
    const Workbench& bench;
    BenchResult result;
    StillTotals totals;  ///< of the timed frames
    bool moves = false;  ///< whether the frames followed the scene's camera path or animation
    std::optional<Comparison> overhead;

    double rays_per_frame() const { return static_cast<double>(totals.rays) / result.intervals.size(); }
    double mrays_per_s() const { return rays_per_frame() / result.frame_ms.median / 1000; }
};

Report report_of(const BenchFindings& findings);
Json json_of(const BenchFindings& findings);

/// Writes the Trace Event Format, which Perfetto and chrome://tracing open.
std::string chrome_trace_of(std::span<const TimelineSpan> spans, const std::string& device_name);

/// The JSON of an earlier run of `bench`.
class Baseline {
public:
    /// Throws an Error if the file is something else.
    explicit Baseline(const std::filesystem::path& file);

    /// Returns "KEY was A and is B" for each setting and each property of the device in which `now` differs.
    std::vector<std::string> differences(const Json& now) const;

    /// The first release had no guiding, and its baselines do not mention it.
    bool is_from_before_guiding() const { return !then_.contains("guiding"); }

    /// Compares the median frame time of `now` with the baseline's.
    Comparison compare(const Json& now, double margin) const;

private:
    Json then_;
};

// ab_report.cpp

/// The keys `ratio`, `interval` and `verdict`.
Json json_of(const Comparison& comparison);

/// Those keys for the whole frame, and `a_ms`, `b_ms`, `blocks` and `stages`.
Json json_of(const AbResult& result);

/// Those keys, and `strategy`.
Json json_of(const Candidate& candidate);

/// Adds a table and a plot, in which each candidate is named by how it differs from `base`.
void add_candidates(Report& report, const std::string& title, const Strategy& base,
                    std::span<const Candidate> candidates);

struct ViewOutcome {
    std::string name;
    std::vector<AbResult> runs;  ///< the experiment, followed by its repeats
    double seconds = 0;          ///< the time of the longest of them
};

struct AbFindings {
    const Workbench& bench;
    std::array<std::string, 2> names;
    std::array<Method, 2> sides;
    bool is_same_code = false;
    std::vector<ViewOutcome> views;
};

Report report_of(const AbFindings& findings);

/// The top level of the JSON has the outcome of the first view.
Json json_of(const AbFindings& findings);

}  // namespace rayscope

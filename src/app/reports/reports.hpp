#pragma once

#include "app/experiment_options.hpp"
#include "app/output.hpp"
#include "app/workbench.hpp"
#include "compare/variants.hpp"
#include "job/job.hpp"
#include "measure/bench.hpp"
#include "tuning/picture_error.hpp"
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

Json json_of(const Summary& summary);
Json json_of(const std::vector<KernelMemory>& kernels);

/// The summary of a series, with the error of its median that a Baseline needs.
Json json_of_times(const std::vector<double>& ms);

Report report_of(const BenchFindings& findings);
Json json_of(const BenchFindings& findings);

/// Writes the Trace Event Format, which Perfetto and chrome://tracing open.
std::string chrome_trace_of(std::span<const TimelineSpan> spans, const std::string& device_name);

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

/// How often each verdict was given in an experiment and its repeats.
Json verdict_counts(const Outcome& outcome);
Table repeats_table(std::string first_column, std::span<const Outcome> outcomes);

/// For an inconclusive result, a sentence that starts with a space and says how many blocks would settle it.
std::string advice_on(const AbResult& result, const Criteria& criteria = {});

struct AbFindings {
    const Workbench& bench;
    std::array<std::string, 2> names;
    std::array<Method, 2> sides;
    bool is_same_code = false;
    std::vector<Outcome> views;
    std::vector<PictureErrors> errors;  ///< for each view, if the sides may differ
};

Report report_of(const AbFindings& findings);

/// The top level of the JSON has the outcome of the first view.
Json json_of(const AbFindings& findings);

// compare_report.cpp

struct CompareFindings {
    std::string experiment;
    const Device& device;
    const compare::Workloads& variants;
    Criteria criteria;
    std::vector<Outcome> outcomes;  ///< of each variant after the first, against the first
};

Report report_of(const CompareFindings& findings);
Json json_of(const CompareFindings& findings);

}  // namespace rayscope

#pragma once

#include "app/output.hpp"
#include "measure/workload.hpp"

namespace rayscope {

/// An A/B test of one view or one variant.
struct Outcome {
    std::string name;
    std::vector<AbResult> runs;  ///< the experiment, followed by its repeats
    double seconds = 0;          ///< the time of the longest of them
};

/// How `ab` and `compare` run their experiments.
class ExperimentOptions {
public:
    /// With `patience_ms`, an experiment may add blocks for that long, unless `--blocks` gives their number.
    explicit ExperimentOptions(double patience_ms = 0) : plan_{.patience_ms = patience_ms} {}

    void declare(Arguments& arguments);

    /// `criteria` decide the verdicts. Each repeat has the next seed.
    Outcome run(std::string name, Workload& a, Workload& b, uint32_t seed, const Criteria& criteria,
                ProgressBar& bar) const;

    /// Such as ", slowed by 3%", to follow side B's name. It is empty if no delay is planted.
    std::string describe_delay() const;

private:
    AbPlan plan_;
    int repeats_ = 1;
    double planted_ = 0;
};

/// `--timeline`. Its functions do nothing unless the option is given.
class TimelineOption {
public:
    void declare(Arguments& arguments);
    void claim_file(FileClaims& claims) const;
    void start() const;
    void write(const Device& device) const;

private:
    std::optional<std::filesystem::path> file_;
};

}  // namespace rayscope

#pragma once

#include <array>
#include <optional>
#include <random>

#include "compute/timing.hpp"
#include "measure/statistics.hpp"

namespace rayscope {

inline constexpr int default_blocks = 30;

struct StageComparison {
    std::string_view name;

    /// Of A and of B, whose quotient is the comparison's ratio. One is empty if that side lacks the stage, or if its
    /// times are not plausible.
    std::array<std::optional<double>, 2> ms;
    std::optional<Comparison> comparison;
};

struct AbResult {
    StageComparison frame;
    std::vector<StageComparison> stages;
    std::array<std::vector<double>, 2> frame_ms;  ///< the mean frame time in each run of A and of B
    size_t blocks = 0;

    const Comparison& outcome() const { return *frame.comparison; }
};

/// Decides the order of the runs of an A/B test, and collects their times. A run is some frames of one side. A block is
/// four runs, in the order ABBA or BAAB, chosen at random. The symmetric order cancels a steady drift of the device's
/// speed, and the random choice turns any other drift into noise that the interval accounts for.
class Experiment {
public:
    Experiment(int blocks, uint32_t seed);

    void add_blocks(size_t count);

    bool is_complete() const { return runs_.size() == order_.size(); }
    double progress() const { return static_cast<double>(runs_.size()) / static_cast<double>(order_.size()); }

    /// 0 for A and 1 for B.
    size_t next_side() const { return order_.at(runs_.size()); }

    /// `ms` is the wall-clock time of the whole run, and `frames` has each frame's stages.
    void record(double ms, const std::vector<std::vector<StageTime>>& frames);

    /// The result of the complete blocks so far. It is empty until there are two.
    std::optional<AbResult> result(const Criteria& criteria = {}) const;

private:
    /// The mean time of each stage over a run's frames. The first entry is the whole frame.
    using Run = std::vector<StageTime>;

    std::array<std::vector<double>, 2> times_of(std::string_view name) const;
    StageComparison compare(std::string_view name, const Criteria& criteria) const;

    std::mt19937 coin_;
    std::vector<size_t> order_;
    std::vector<Run> runs_;
};

}  // namespace rayscope

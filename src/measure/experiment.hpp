#pragma once

#include <array>
#include <optional>

#include "compute/timing.hpp"
#include "measure/statistics.hpp"

namespace rayscope {

inline constexpr int default_blocks = 30;

struct StageComparison {
    std::string_view name;
    std::array<std::optional<double>, 2>
        median_ms;  ///< of A and B, if that side has the stage and its times make sense
    std::optional<Comparison> comparison;
};

struct AbResult {
    StageComparison frame;
    std::vector<StageComparison> stages;
    std::array<std::vector<double>, 2> frame_ms;  ///< of each side's runs
    size_t blocks = 0;

    const Comparison& outcome() const { return *frame.comparison; }
};

/// The order and the books of an A/B test. A run is some frames of one side. A block is four runs, ABBA or BAAB by a
/// coin, which cancels steady drift and turns any other into noise.
class Experiment {
public:
    Experiment(int blocks, uint32_t seed);

    bool is_complete() const { return runs_.size() == order_.size(); }
    double progress() const { return static_cast<double>(runs_.size()) / static_cast<double>(order_.size()); }

    /// 0 for A and 1 for B.
    size_t next_side() const { return order_.at(runs_.size()); }

    /// `ms` is the wall-clock time of the whole run, and `frames` has each frame's stages.
    void record(double ms, const std::vector<std::vector<StageTime>>& frames);

    /// Of the blocks so far; empty before the second.
    std::optional<AbResult> result(const Criteria& criteria = {}) const;

private:
    /// Means over a run's frames. The first is the frame itself.
    using Run = std::vector<StageTime>;

    std::array<std::vector<double>, 2> times_of(std::string_view name) const;
    StageComparison compare(std::string_view name, const Criteria& criteria) const;

    std::vector<size_t> order_;
    std::vector<Run> runs_;
};

}  // namespace rayscope

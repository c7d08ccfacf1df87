#pragma once

#include "tuning/frame_workload.hpp"

/// Finds good strategies for a device, by many A/B tests.
namespace rayscope {

struct Candidate {
    Strategy strategy;
    AbResult result;  ///< of a test in which this strategy was side B
};

/// Tests every valid combination of the values of `axes` against `base`, and returns them with the fastest first. The
/// intervals are widened so that, with 95% confidence, all of them contain their true ratios (Bonferroni's correction).
std::vector<Candidate> sweep(Renderer& renderer, const FrameSettings& settings, const Strategy& base,
                             std::span<const Axis* const> axes, const Progress& progress);

struct Tuning {
    FrameSettings settings;         ///< with a smaller picture, if the time budget required that
    std::vector<Candidate> trials;  ///< each was tested against the best strategy up to that point
    std::vector<Choice> untried;    ///< for which there was no time

    /// A new test of the search's winner against the starting strategy. The winner of many trials may only have been
    /// lucky, so its own trial proves nothing.
    std::optional<Candidate> confirmation;

    bool has_winner() const { return confirmation && confirmation->result.outcome().verdict == Verdict::faster; }
};

/// A greedy search, which changes one axis at a time and leaves the axes of `fixed` alone. It begins no trial that
/// would probably overrun the budget, but it cannot stop the compiler if that takes longer than expected.
Tuning tune(Renderer& renderer, FrameSettings settings, const Strategy& start, std::span<const Choice> fixed,
            double budget_ms, const Progress& progress);

}  // namespace rayscope

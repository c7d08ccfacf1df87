#pragma once

#include "measure/ab.hpp"

/// Finds good strategies, by many A/B tests.
namespace rayscope {

struct Contender {
    Strategy strategy;
    AbResult result;  ///< with this as B
};

/// Each valid combination of the values of `axes` against `base`, from the fastest. The intervals are widened so that
/// all of them hold together with 95% confidence (Bonferroni).
std::vector<Contender> sweep(Renderer& renderer, const Load& load, const Strategy& base,
                             std::span<const Axis* const> axes, const Progress& progress);

struct Tuning {
    Load load;                              ///< with a smaller picture, if the budget called for that
    std::vector<Contender> trials;          ///< each against the best until then
    size_t untried = 0;                     ///< for lack of time
    std::optional<Contender> confirmation;  ///< of the search's winner against the start, on fresh runs

    bool has_winner() const { return confirmation && confirmation->result.outcome().verdict == Verdict::faster; }
};

/// Changes one axis at a time, but for those of `fixed`. A kernel build that has begun may overrun the budget.
Tuning tune(Renderer& renderer, Load load, const Strategy& start, std::span<const Choice> fixed, double budget_ms,
            const Progress& progress);

}  // namespace rayscope

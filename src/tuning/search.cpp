#include "tuning/search.hpp"

#include "core/stopwatch.hpp"

namespace rayscope {
namespace {

std::vector<Strategy> combinations(const Strategy& base, std::span<const Axis* const> axes) {
    std::vector<Strategy> all{base};
    for (const Axis* axis : axes) {
        std::vector<Strategy> longer;
        for (Strategy strategy : all) {
            for (size_t value = 0; value < axis->values.size(); ++value) {
                axis->set(strategy, value);
                longer.push_back(strategy);
            }
        }
        all = std::move(longer);
    }
    return all;
}

/// These usually change the time most.
constexpr std::string_view first_axes[] = {"pipeline", "lanes", "warps", "bvh", "workgroup"};

std::vector<Choice> choices_to_try(const Strategy& start, std::span<const Choice> fixed, const View& view) {
    std::vector<Choice> choices;
    for (const Axis& axis : strategy_axes()) {
        const bool has_no_effect = axis.name == "region" && !view.region;
        if (has_no_effect || axis.is_about_start_up || std::ranges::count(fixed, &axis, &Choice::axis) > 0) continue;
        for (size_t value = 0; value < axis.values.size(); ++value) {
            if (value != axis.get(start)) choices.push_back({&axis, value});
        }
    }
    std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
        return find_name(first_axes, choice.axis->name).value_or(std::size(first_axes));
    });
    return choices;
}

}  // namespace

std::vector<Candidate> sweep(Renderer& renderer, const FrameSettings& settings, const Strategy& base,
                             std::span<const Axis* const> axes, const Progress& progress) {
    std::vector<Strategy> strategies = combinations(base, axes);
    std::erase_if(strategies, [&](const Strategy& s) { return !objection_to(s, renderer.device()).empty(); });
    AbPlan plan;
    plan.criteria = plan.criteria.shared_among(strategies.size());
    std::vector<Candidate> ranking;
    for (const Strategy& strategy : strategies) {
        check_same_image(renderer, settings, {base}, {strategy});
        plan.seed = ranking.size();
        ranking.push_back(
            {strategy, compare_methods(renderer, settings, {base}, {strategy}, plan, [&](double fraction) {
                 progress((plan.seed + fraction) / strategies.size());
             })});
    }
    std::ranges::sort(ranking, {}, [](const Candidate& candidate) { return candidate.result.outcome().ratio; });
    return ranking;
}

Tuning tune(Renderer& renderer, FrameSettings settings, const Strategy& start, std::span<const Choice> fixed,
            double budget_ms, const Progress& progress) {
    constexpr int trial_blocks = 6;
    const Stopwatch clock;
    const auto confirmation_ms = [&] {
        FrameWorkload workload(renderer, settings, {start});
        return 4 * default_blocks * std::max(8.0, warm_up(workload));
    };
    double reserved_ms = confirmation_ms();
    while (reserved_ms > budget_ms / 4 && !settings.view.region && settings.view.size.y >= 128) {
        settings.view.size = glm::max(settings.view.size / 2, 1);
        reserved_ms = confirmation_ms();
    }

    Tuning tuning{settings};
    Strategy best = start;
    // Until a build has been timed, these are typical of PoCL and of NVIDIA's driver.
    const double typical_build_ms = renderer.device().is_cpu ? 30'000 : 5'000;
    std::optional<double> longest_build_ms;
    for (const Choice& choice : choices_to_try(start, fixed, settings.view)) {
        const Strategy next = changed(best, {&choice, 1});
        if (!objection_to(next, renderer.device()).empty()) continue;
        const bool compiles = !renderer.is_compiled({next}, settings.view);
        const double trial_ms =
            reserved_ms * trial_blocks / default_blocks + (compiles ? longest_build_ms.value_or(typical_build_ms) : 0);
        if (clock.milliseconds() + trial_ms + reserved_ms > budget_ms) {
            tuning.untried.push_back(choice);
            continue;
        }
        const Stopwatch build;
        renderer.kernels({next}, settings.view);
        if (compiles) longest_build_ms = std::max(longest_build_ms.value_or(0), build.milliseconds());
        const AbPlan plan{.blocks = trial_blocks, .seed = static_cast<uint32_t>(tuning.trials.size() + 1)};
        tuning.trials.push_back({next, compare_methods(renderer, settings, {best}, {next}, plan)});
        if (tuning.trials.back().result.outcome().high < 1) best = next;
        progress(std::min(clock.milliseconds() / budget_ms, 1.0));
    }
    if (best == start) return tuning;
    check_same_image(renderer, settings, {start}, {best});
    tuning.confirmation = {best, compare_methods(renderer, settings, {start}, {best}, {})};
    return tuning;
}

}  // namespace rayscope

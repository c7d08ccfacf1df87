#include "measure/experiment.hpp"

#include <cmath>

namespace rayscope {
namespace {

constexpr std::string_view whole_frame = "frame";
constexpr size_t runs_per_block = 4;

/// A shorter stage gets no verdict. This is one tick of the coarser timers, and the smallest time that a report shows.
constexpr double min_compared_ms = 0.001;

}  // namespace

Experiment::Experiment(int blocks, uint32_t seed) : coin_(seed) {
    add_blocks(blocks);
}

void Experiment::add_blocks(size_t count) {
    for (size_t block = 0; block < count; ++block) {
        const size_t outer = coin_() % 2;
        order_.insert(order_.end(), {outer, 1 - outer, 1 - outer, outer});
    }
}

void Experiment::record(double ms, const std::vector<std::vector<StageTime>>& frames) {
    const auto count = static_cast<double>(frames.size());
    Run& run = runs_.emplace_back(Run{{whole_frame, ms / count}});
    for (const std::vector<StageTime>& stages : frames) {
        for (const StageTime& stage : stages) {
            auto sum = std::ranges::find(run, stage.name, &StageTime::name);
            if (sum == run.end()) sum = run.insert(sum, {stage.name, 0.0});
            sum->ms = sum->ms && stage.ms ? std::optional(*sum->ms + *stage.ms / count) : std::nullopt;
        }
    }
}

/// Returns two times for each side and complete block, unless some runs lack the stage.
std::array<std::vector<double>, 2> Experiment::times_of(std::string_view name) const {
    std::array<std::vector<double>, 2> times;
    for (size_t i = 0; i < runs_.size() / runs_per_block * runs_per_block; ++i) {
        const auto stage = std::ranges::find(runs_[i], name, &StageTime::name);
        if (stage != runs_[i].end() && stage->ms) times[order_[i]].push_back(*stage->ms);
    }
    return times;
}

StageComparison Experiment::compare(std::string_view name, const Criteria& criteria) const {
    const auto [a, b] = times_of(name);
    StageComparison result{name};
    if (!a.empty()) result.ms[0] = median(a);
    if (!b.empty()) result.ms[1] = median(b);
    const size_t blocks = runs_.size() / runs_per_block;
    if (a.size() + b.size() < blocks * runs_per_block || std::ranges::max(result.ms) < min_compared_ms) return result;

    std::vector<double> log_ratios(blocks);
    double log_of_a = 0;
    for (size_t i = 0; i < blocks; ++i) {
        log_ratios[i] = std::log((b[2 * i] + b[2 * i + 1]) / (a[2 * i] + a[2 * i + 1]));
        log_of_a += std::log((a[2 * i] + a[2 * i + 1]) / 2) / static_cast<double>(blocks);
    }
    // A run's time can still be 0, if it fell between two ticks of the timer.
    if (std::ranges::all_of(log_ratios, [](double x) { return std::isfinite(x); })) {
        result.comparison = compare_blocks(log_ratios, criteria);
        result.ms = {std::exp(log_of_a), std::exp(log_of_a) * result.comparison->ratio};
    }
    return result;
}

std::optional<AbResult> Experiment::result(const Criteria& criteria) const {
    if (runs_.size() < 2 * runs_per_block) return std::nullopt;
    AbResult result{compare(whole_frame, criteria), {}, times_of(whole_frame), runs_.size() / runs_per_block};
    const std::vector<StageTime> stages = merged_stages(std::span(runs_).first(runs_per_block));
    // Among many stages, one would often seem to differ by chance.
    const Criteria for_each = criteria.shared_among(stages.size() - 1);
    for (const StageTime& stage : stages) {
        if (stage.name != whole_frame) result.stages.push_back(compare(stage.name, for_each));
    }
    return result;
}

}  // namespace rayscope

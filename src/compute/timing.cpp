#include "compute/timing.hpp"

#include <algorithm>

namespace rayscope {
namespace {

/// Drivers without a timer report zeros, or count 0, 1, 2, 3.
std::optional<double> ms_between(uint64_t first, uint64_t second, double host_limit_ms) {
    if (first <= 3 || second < first) return std::nullopt;
    const double ms = 1e-6 * static_cast<double>(second - first);
    if (ms > 1.05 * host_limit_ms + 0.05) return std::nullopt;
    return ms;
}

}  // namespace

std::optional<double> running_ms(const CommandTimes& command) {
    return ms_between(command.start, command.end, command.host_limit_ms);
}

std::vector<StageTime> stage_times(std::span<const CommandTimes> commands) {
    std::vector<StageTime> stages;
    for (const CommandTimes& command : commands) {
        auto stage = std::ranges::find(stages, command.label, &StageTime::name);
        if (stage == stages.end()) {
            stage = stages.insert(
                stage, {command.label, 0.0, false, ms_between(command.queued, command.submitted, command.host_limit_ms),
                        ms_between(command.submitted, command.start, command.host_limit_ms)});
        }
        const auto ms = running_ms(command);
        stage->longest_ms = std::max(stage->longest_ms, ms.value_or(0));
        stage->ms = stage->ms && ms ? std::optional(*stage->ms + *ms) : std::nullopt;
    }
    return stages;
}

std::vector<StageTime> merged_stages(std::span<const std::vector<StageTime>> frames) {
    std::vector<StageTime> merged;
    for (const std::vector<StageTime>& stages : frames) {
        auto next = merged.begin();
        for (const StageTime& stage : stages) {
            const auto found = std::ranges::find(merged, stage.name, &StageTime::name);
            next = 1 + (found != merged.end() ? found : merged.insert(next, stage));
        }
    }
    return merged;
}

std::optional<double> span_ms(std::span<const CommandTimes> commands) {
    if (commands.empty()) return std::nullopt;
    // The queue is in order. Commands between these two may be on another clock, as NVIDIA's acquire and release are.
    return ms_between(commands.front().start, commands.back().end, commands.front().host_limit_ms);
}

SubmissionTimes times_by_stage(std::span<const CommandTimes> commands) {
    SubmissionTimes times{stage_times(commands), span_ms(commands)};
    if (times.device_ms) times.device_end_ms = 1e-6 * static_cast<double>(commands.back().end);
    return times;
}

}  // namespace rayscope

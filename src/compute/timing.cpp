#include "compute/timing.hpp"

#include <algorithm>

namespace rayscope {
namespace {

/// Drivers without a timer report zeros, or count 0, 1, 2, 3.
bool makes_sense(const CommandTimes& times) {
    return times.start > 3 && times.end >= times.start;
}

}  // namespace

std::vector<StageTime> stage_times(std::span<const CommandTimes> commands) {
    std::vector<StageTime> stages;
    for (const CommandTimes& command : commands) {
        auto stage = std::ranges::find(stages, command.label, &StageTime::name);
        if (stage == stages.end()) stage = stages.insert(stage, {command.label, 0.0});
        if (stage->ms && makes_sense(command)) {
            *stage->ms += 1e-6 * static_cast<double>(command.end - command.start);
        } else {
            stage->ms.reset();
        }
    }
    return stages;
}

std::optional<double> span_ms(std::span<const CommandTimes> commands) {
    if (commands.empty()) return std::nullopt;
    // The queue is in order. Commands between these two may be on another clock, as NVIDIA's acquire and release are.
    const CommandTimes whole{"", commands.front().start, commands.back().end};
    if (!makes_sense(whole)) return std::nullopt;
    return 1e-6 * static_cast<double>(whole.end - whole.start);
}

}  // namespace rayscope

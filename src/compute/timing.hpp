#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace rayscope {

/// Nanoseconds on the device's clock, and what the host's clock saw of the same command.
struct CommandTimes {
    std::string_view label;
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t queued = 0;
    uint64_t submitted = 0;
    double host_ms = 0;                                              ///< now_ms as it was enqueued
    double host_limit_ms = std::numeric_limits<double>::infinity();  ///< from then until it was known to be complete
};

/// Empty where the driver's times make no sense, in themselves or by the host's clock.
std::optional<double> running_ms(const CommandTimes& command);

/// The commands of one label.
struct StageTime {
    std::string_view name;
    std::optional<double> ms;            ///< running, added up
    bool on_host = false;                ///< measured by the host's clock, for want of a command
    std::optional<double> queued_ms;     ///< that the first waited in the host's queue
    std::optional<double> submitted_ms;  ///< and then on the device
};

/// In the order in which the labels first appear.
std::vector<StageTime> stage_times(std::span<const CommandTimes> commands);

/// The stages of several frames, each once and in its order within a frame.
std::vector<StageTime> merged_stages(std::span<const std::vector<StageTime>> frames);

/// From the first start to the last end.
std::optional<double> span_ms(std::span<const CommandTimes> commands);

}  // namespace rayscope

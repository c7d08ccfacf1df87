#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace rayscope {

/// The times of one command in nanoseconds on the device's clock, and what the host's clock saw of the same command.
struct CommandTimes {
    std::string_view label;
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t queued = 0;
    uint64_t submitted = 0;
    double host_ms = 0;                                              ///< now_ms when it was enqueued
    double host_limit_ms = std::numeric_limits<double>::infinity();  ///< from then until it was known to be complete
};

/// It is empty if the driver's times are not plausible, either in themselves or compared with the host's clock.
std::optional<double> running_ms(const CommandTimes& command);

/// The times of all the commands that have one label.
struct StageTime {
    std::string_view name;
    std::optional<double> ms;            ///< the sum of their running times
    bool on_host = false;                ///< the stage has no command, so the host's clock measured it
    std::optional<double> queued_ms;     ///< how long the first command waited in the host's queue
    std::optional<double> submitted_ms;  ///< how long it then waited on the device
    double longest_ms = 0;               ///< of one command
};

/// The stages are in the order in which the labels first appear.
std::vector<StageTime> stage_times(std::span<const CommandTimes> commands);

/// Every stage that any of the frames has, once, and in the order that the stages have within a frame.
std::vector<StageTime> merged_stages(std::span<const std::vector<StageTime>> frames);

/// The time from the start of the first command to the end of the last.
std::optional<double> span_ms(std::span<const CommandTimes> commands);

/// Where the time of one submission of commands went, such as a frame.
struct SubmissionTimes {
    std::vector<StageTime> stages;
    std::optional<double> device_ms;      ///< from span_ms
    std::optional<double> device_end_ms;  ///< when the last command ended, on the device's clock
};

SubmissionTimes times_by_stage(std::span<const CommandTimes> commands);

}  // namespace rayscope

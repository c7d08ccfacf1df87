#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compute/timing.hpp"

/// The process's OpenCL calls and the device's commands, on the host's clock.
namespace rayscope {

struct TimelineSpan {
    std::string_view name;
    int thread = 0;  ///< numbered from 1, in the order in which they first call; 0 is the device
    double start_ms = 0;
    double ms = 0;
};

/// Later ones are left out.
inline constexpr size_t max_timeline_spans = 1'000'000;

void start_timeline();

/// Times count from start_timeline.
std::vector<TimelineSpan> stop_timeline();

/// Both do nothing unless a timeline has been started.
void add_to_timeline(std::string_view call, double start_ms, double ms);
void add_to_timeline(std::span<const CommandTimes> commands);

}  // namespace rayscope

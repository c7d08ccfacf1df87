#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace rayscope {

/// Nanoseconds on the device's clock.
struct CommandTimes {
    std::string_view label;
    uint64_t start = 0;
    uint64_t end = 0;
};

/// The commands of one label, added up.
struct StageTime {
    std::string_view name;
    std::optional<double> ms;  ///< empty where the driver's times make no sense
    bool on_host = false;      ///< measured by the host's clock, for want of a command
};

/// In the order in which the labels first appear.
std::vector<StageTime> stage_times(std::span<const CommandTimes> commands);

/// From the first start to the last end.
std::optional<double> span_ms(std::span<const CommandTimes> commands);

}  // namespace rayscope

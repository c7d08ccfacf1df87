#pragma once

#include <string>

#include "compute/timeline.hpp"

namespace rayscope {

/// The Trace Event Format, which Perfetto and chrome://tracing open.
std::string chrome_trace_of(std::span<const TimelineSpan> spans, const std::string& device_name);

}  // namespace rayscope

#include "compute/timeline.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <utility>

#include "core/stopwatch.hpp"

namespace rayscope {
namespace {

std::atomic<bool> is_recording = false;
std::mutex timeline_mutex;
std::vector<TimelineSpan> timeline_spans;
double timeline_start_ms = 0;

void add_span(TimelineSpan span) {
    const std::scoped_lock lock(timeline_mutex);
    span.start_ms -= timeline_start_ms;
    if (timeline_spans.size() < max_timeline_spans) timeline_spans.push_back(span);
}

}  // namespace

void start_timeline() {
    const std::scoped_lock lock(timeline_mutex);
    timeline_start_ms = now_ms();
    is_recording = true;
}

std::vector<TimelineSpan> stop_timeline() {
    const std::scoped_lock lock(timeline_mutex);
    is_recording = false;
    return std::exchange(timeline_spans, {});
}

void add_to_timeline(std::string_view call, double start_ms, double ms) {
    if (!is_recording) return;
    static std::atomic<int> threads = 0;
    thread_local const int thread = ++threads;
    add_span({call, thread, start_ms, ms});
}

void add_to_timeline(std::span<const CommandTimes> commands) {
    if (!is_recording || commands.empty()) return;
    // The driver stamps a command as queued during its call, which ties the two clocks together. One offset for all
    // batches keeps commands from overlapping, and it follows the clocks if they drift apart.
    constexpr double drift_ms = 0.1;
    static std::atomic<double> offset_ms = 0;
    const CommandTimes& last = commands.back();
    const double measured = last.host_ms - 1e-6 * static_cast<double>(last.queued);
    if (std::abs(measured - offset_ms) > drift_ms) offset_ms = measured;
    for (const CommandTimes& command : commands) {
        const double start_ms = offset_ms + 1e-6 * static_cast<double>(command.start);
        const bool is_on_this_clock = start_ms > command.host_ms - 1 && start_ms < now_ms() + 1;
        if (const auto ms = running_ms(command); ms && is_on_this_clock) add_span({command.label, 0, start_ms, *ms});
    }
}

}  // namespace rayscope

#include "compute/tracing.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace rayscope {
namespace {

std::atomic<bool> traces_calls = true;

struct CallStatistics {
    std::mutex mutex;
    std::unordered_map<std::string_view, ApiFunction> functions;
};

CallStatistics& call_statistics() {
    // It is never destroyed, because OpenCL objects with static lifetime are still released after main has returned.
    static auto* const instance = new CallStatistics;
    return *instance;
}

struct LiveObject {
    ObjectType type;
    int references = 1;
    uint64_t bytes = 0;
};

struct ObjectRegistry {
    std::mutex mutex;
    std::unordered_map<const void*, LiveObject> objects;
    std::vector<ObjectCount> counts{{"context"}, {"queue"}, {"program"}, {"kernel"}, {"memory"}, {"event"}};
    uint64_t bytes = 0;

    ObjectCount& count_of(ObjectType type) { return counts[static_cast<size_t>(type)]; }
};

ObjectRegistry& registry() {
    // It is never destroyed, because OpenCL objects with static lifetime are still released after main has returned.
    static auto* const instance = new ObjectRegistry;
    return *instance;
}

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

void set_api_tracing(bool is_on) {
    traces_calls = is_on;
}

ApiCall::ApiCall(std::string_view name) : name_(name) {
    if (traces_calls) start_ms_ = now_ms();
}

ApiCall::~ApiCall() {
    if (!start_ms_) return;
    const double ms = now_ms() - *start_ms_;
    add_to_timeline(name_, *start_ms_, ms);
    const std::scoped_lock lock(call_statistics().mutex);
    ApiFunction& function =
        call_statistics().functions.try_emplace(name_, ApiFunction{name_, 0, 0, ms, ms}).first->second;
    ++function.calls;
    function.total_ms += ms;
    function.min_ms = std::min(function.min_ms, ms);
    function.max_ms = std::max(function.max_ms, ms);
}

std::vector<ApiFunction> api_summary() {
    const std::scoped_lock lock(call_statistics().mutex);
    std::vector<ApiFunction> summary;
    summary.reserve(call_statistics().functions.size());
    for (const auto& entry : call_statistics().functions) summary.push_back(entry.second);
    std::ranges::sort(summary, std::greater(), &ApiFunction::total_ms);
    return summary;
}

void reset_api_summary() {
    const std::scoped_lock lock(call_statistics().mutex);
    call_statistics().functions.clear();
}

double total_ms(const std::vector<ApiFunction>& summary) {
    double total = 0;
    for (const ApiFunction& function : summary) total += function.total_ms;
    return total;
}

uint64_t objects_created(const std::vector<ApiFunction>& summary) {
    uint64_t count = 0;
    for (const ApiFunction& function : summary) {
        if (function.name.starts_with("clCreate")) count += function.calls;
    }
    return count;
}

std::vector<ObjectCount> object_counts() {
    const std::scoped_lock lock(registry().mutex);
    return registry().counts;
}

uint64_t buffer_bytes() {
    const std::scoped_lock lock(registry().mutex);
    return registry().bytes;
}

void note_created(ObjectType type, const void* handle) {
    if (!handle) return;
    const std::scoped_lock lock(registry().mutex);
    registry().objects.insert_or_assign(handle, LiveObject{type});
    ++registry().count_of(type).created;
    ++registry().count_of(type).alive;
}

void note_size(const void* buffer, uint64_t bytes) {
    const std::scoped_lock lock(registry().mutex);
    registry().objects.at(buffer).bytes = bytes;
    registry().bytes += bytes;
}

void note_references(const void* handle, int change) {
    const std::scoped_lock lock(registry().mutex);
    const auto found = registry().objects.find(handle);
    if (found == registry().objects.end()) return;
    found->second.references += change;
    if (found->second.references > 0) return;
    --registry().count_of(found->second.type).alive;
    registry().bytes -= found->second.bytes;
    registry().objects.erase(found);
}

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
    // submissions keeps commands from overlapping, and it follows the clocks if they drift apart.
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

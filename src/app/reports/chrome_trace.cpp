#include "app/reports/chrome_trace.hpp"

#include "app/output.hpp"

namespace rayscope {

std::string chrome_trace_of(std::span<const TimelineSpan> spans, const std::string& device_name) {
    constexpr int host = 1, device = 2;
    const auto name_process = [](int id, const std::string& name) {
        return Json{{"name", "process_name"}, {"ph", "M"}, {"pid", id}, {"args", {{"name", name}}}};
    };
    Json events = Json::array({name_process(host, "OpenCL calls"), name_process(device, device_name)});
    for (const auto& [name, thread, start_ms, ms] : spans) {
        // Threads' numbers stay clear of the processes', as on Linux.
        events.push_back({{"name", name},
                          {"ph", "X"},
                          {"pid", thread == 0 ? device : host},
                          {"tid", 10 + thread},
                          {"ts", 1000 * start_ms},
                          {"dur", 1000 * ms}});
    }
    return text_of(Json{{"schema", schema_version}, {"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}}, -1);
}

}  // namespace rayscope

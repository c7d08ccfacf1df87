#include "viewer/overlay/runtime.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/log.hpp"
#include "measure/report/runtime_tables.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {
namespace {

void log_objects() {
    std::string line = fmt::format("OpenCL objects alive: {} MiB of buffers", buffer_bytes() >> 20);
    for (const ObjectCount& count : object_counts()) line += fmt::format(", {} {}", count.type, count.alive);
    log::note(line);
}

}  // namespace

void RuntimeTables::show(const std::vector<KernelMemory>& kernels) {
    constexpr double period_ms = 1000;
    const bool was_hidden = std::exchange(next_frame_, ImGui::GetFrameCount() + 1) != ImGui::GetFrameCount();
    if (was_hidden) log_objects();
    if (was_hidden || since_reset_.milliseconds() > period_ms) {
        // What has piled up unseen is not the steady state.
        if (std::vector<ApiFunction> calls = api_summary(); !calls.empty() && !was_hidden) calls_ = std::move(calls);
        reset_api_summary();
        since_reset_ = {};
    }
    show_table(api_table(calls_));
    if (const uint64_t created = objects_created(calls_); created > 0) {
        text(fmt::format("{} objects were created in this second. A steady view needs none.", created),
             colors::warning);
    }
    ImGui::BeginGroup();
    show_table(object_table(object_counts()));
    ImGui::EndGroup();
    ImGui::SameLine(0, em(2));
    ImGui::BeginGroup();
    show_table(kernel_table(kernels));
    ImGui::EndGroup();
}

}  // namespace rayscope::viewer

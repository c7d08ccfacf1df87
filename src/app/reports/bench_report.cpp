#include "app/reports/reports.hpp"

#include "core/system.hpp"

namespace rayscope {
namespace {

constexpr double mebibyte = 1 << 20;

std::optional<double> field(const std::optional<Summary>& summary, double Summary::*member = &Summary::median) {
    return summary ? std::optional((*summary).*member) : std::nullopt;
}

Json stage_json(const StageSummary& stage) {
    return {{"name", stage.name},
            {"median_ms", json_or_null(field(stage.ms))},
            {"p95_ms", json_or_null(field(stage.ms, &Summary::p95))},
            {"p99_ms", json_or_null(field(stage.ms, &Summary::p99))},
            {"spread_ms", json_or_null(field(stage.ms, &Summary::spread))},
            {"queued_ms", json_or_null(field(stage.queued_ms))},
            {"submitted_ms", json_or_null(field(stage.submitted_ms))},
            {"clock", stage.on_host ? "host" : "device"}};
}

Table stage_table(const BenchResult& result) {
    Table table{"Times, in ms", {"stage", "median", "p95", "p99", "spread", "queued", "submitted"}};
    table.legend =
        "95% of the frames took less than p95, and 99% less than p99. spread is the interquartile range. queued is "
        "how\n"
        "long the stage's first command waited on the host, and submitted how long it then waited on the device.";
    const auto add_row = [&](const std::string& name, const std::optional<Summary>& ms) -> std::vector<Cell>& {
        std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{name});
        for (const auto member : {&Summary::median, &Summary::p95, &Summary::p99, &Summary::spread})
            row.emplace_back(field(ms, member), 3);
        return row;
    };
    for (const StageSummary& stage : result.stages) {
        std::vector<Cell>& row = add_row(std::string(stage.name) + (stage.on_host ? " (host)" : ""), stage.ms);
        if (!stage.on_host) row.insert(row.end(), {{field(stage.queued_ms), 3}, {field(stage.submitted_ms), 3}});
    }
    add_row("device", result.device_ms);
    add_row("frame", result.frame_ms);
    for (std::vector<Cell>& row : table.rows) row.resize(table.columns.size(), "");
    return table;
}

std::vector<std::string> sentences_of(const BenchFindings& findings) {
    const auto& [bench, result, totals, moves, overhead] = findings;
    std::vector<std::string> sentences{
        fmt::format("A frame takes {:.3f} ms and traces {:.0f} rays, which is {:.1f} Mrays/s.", result.frame_ms.median,
                    findings.rays_per_frame(), findings.mrays_per_s()),
        fmt::format("The device holds {:.0f} MiB, of which the scene takes {:.0f}. Reading took {:.2f} s and building "
                    "took {:.2f} s.",
                    result.device_bytes / mebibyte, bench.renderer->scene_bytes() / mebibyte, bench.load_seconds,
                    bench.build_seconds),
        fmt::format("{} OpenCL objects were created while rendering, not counting events.",
                    objects_created(result.api))};
    sentences.push_back(result.stage_share
                            ? fmt::format("The stages make up {:.1f}% of the device's time.", 100 * *result.stage_share)
                            : "The driver's event times are not plausible, so they are shown as unavailable.");
    if (result.clock_ratio)
        sentences.push_back(fmt::format("The device's clock ran at {:.3f} of the host's.", *result.clock_ratio));
    if (overhead) sentences.push_back(fmt::format("Profiling makes a frame {} times as long.", describe(*overhead)));
    return sentences;
}

}  // namespace

Json json_of(const Summary& summary) {
    return {{"median", summary.median}, {"p95", summary.p95},   {"p99", summary.p99},      {"min", summary.min},
            {"max", summary.max},       {"mean", summary.mean}, {"spread", summary.spread}};
}

Json json_of_times(const std::vector<double>& ms) {
    Json json = json_of(summarize(ms));
    json["relative_error"] = median_error(ms);
    return json;
}

Json json_of(const std::vector<KernelMemory>& kernels) {
    Json json = Json::array();
    for (const auto& [name, own, local] : kernels)
        json.push_back({{"name", name}, {"private_bytes", own}, {"local_bytes", local}});
    return json;
}

Report report_of(const BenchFindings& findings) {
    const BenchResult& result = findings.result;
    Report report = findings.bench.start_report("bench");
    report.facts.emplace_back(
        "frames", fmt::format("{}, {}", result.intervals.size(), findings.moves ? "in motion" : "of a fixed view"));
    report.tables = {stage_table(result), api_table(result.api), object_table(result.objects),
                     kernel_table(findings.bench.renderer->kernel_memory())};
    report.findings = sentences_of(findings);

    std::vector<std::pair<std::string, double>> bars;
    for (const StageSummary& stage : result.stages) {
        if (stage.ms) bars.emplace_back(stage.name, stage.ms->median);
    }
    report.plots = {{"Each stage's median", bar_plot(bars)}, {"Frame by frame", series_plot(result.intervals)}};
    return report;
}

Json json_of(const BenchFindings& findings) {
    const auto& [bench, result, totals, moves, overhead] = findings;
    Json stages = Json::array(), api = Json::array(), objects = Json::array();
    for (const StageSummary& stage : result.stages) stages.push_back(stage_json(stage));
    for (const ApiFunction& f : result.api) {
        api.push_back({{"name", f.name},
                       {"share", f.total_ms / total_ms(result.api)},
                       {"calls", f.calls},
                       {"total_ms", f.total_ms},
                       {"mean_ms", f.mean_ms()},
                       {"min_ms", f.min_ms},
                       {"max_ms", f.max_ms}});
    }
    for (const auto& [type, created, alive] : result.objects)
        objects.push_back({{"type", type}, {"created", created}, {"alive", alive}});
    Json json = bench.json();
    json.update({{"frames", result.intervals.size()},
                 {"moves", moves},
                 {"frame_ms", json_of_times(result.intervals)},
                 {"device_ms", result.device_ms ? json_of(*result.device_ms) : Json()},
                 {"stages", stages},
                 {"stage_share", json_or_null(result.stage_share)},
                 {"clock_ratio", json_or_null(result.clock_ratio)},
                 {"profiling_overhead", overhead ? json_of(*overhead) : Json()},
                 {"rays_per_frame", std::llround(findings.rays_per_frame())},
                 {"mrays_per_s", findings.mrays_per_s()},
                 {"dropped_samples", totals.dropped_samples},
                 {"load_seconds", bench.load_seconds},
                 {"build_seconds", bench.build_seconds},
                 {"memory",
                  {{"device_bytes", result.device_bytes},
                   {"scene_bytes", bench.renderer->scene_bytes()},
                   {"peak_host_bytes", system::peak_memory_bytes()}}},
                 {"created_while_rendering", objects_created(result.api)},
                 {"objects", objects},
                 {"kernels", json_of(bench.renderer->kernel_memory())},
                 {"api", api}});
    return json;
}

std::string chrome_trace_of(std::span<const TimelineSpan> spans, const std::string& device_name) {
    constexpr int host = 1, device = 2;
    const auto name_process = [](int id, const std::string& name) {
        return Json{{"name", "process_name"}, {"ph", "M"}, {"pid", id}, {"args", {{"name", name}}}};
    };
    Json events = Json::array({name_process(host, "OpenCL calls"), name_process(device, device_name)});
    for (const auto& [name, thread, start_ms, ms] : spans) {
        // Threads get other numbers than processes, as they do on Linux.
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

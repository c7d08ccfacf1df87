#include <numeric>

#include "app/reports/reports.hpp"
#include "core/escape.hpp"

namespace rayscope {
namespace {

/// Each test times the first variant anew. The variants' times are the mean of those times, multiplied by their
/// ratios, so that the times and the ratios agree.
std::vector<double> times_of_variants(const CompareFindings& findings) {
    double log_sum = 0;
    for (const Outcome& outcome : findings.outcomes) log_sum += std::log(outcome.runs[0].frame.ms[0].value());
    std::vector ms{std::exp(log_sum / static_cast<double>(findings.outcomes.size()))};
    for (const Outcome& outcome : findings.outcomes) ms.push_back(ms[0] * outcome.runs[0].outcome().ratio);
    return ms;
}

Table ranking_table(const CompareFindings& findings, const std::vector<double>& ms, const std::vector<size_t>& order) {
    Table table{"The variants, with the fastest first",
                {"variant", "ms", "GB/s", "Mitems/s", "ratio", "low", "high", "verdict", "blocks"}};
    table.legend = fmt::format(
        "ms is a frame's mean time by the host's clock, and GB/s and Mitems/s are the bytes and the items that it\n"
        "processes in that time. ratio is that time divided by the time of the file's first variant.\n"
        "blocks counts the test's blocks of four runs.\n{}",
        interval_legend);
    for (const size_t i : order) {
        const compare::Variant& variant = findings.variants[i].variant();
        std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{escape_controls(variant.name),
                                                                           {ms[i], 4},
                                                                           {variant.bytes / ms[i] / 1e6, 2},
                                                                           {variant.items / ms[i] / 1e3, 1}});
        if (i > 0) {
            const AbResult& result = findings.outcomes[i - 1].runs[0];
            const Comparison& c = result.outcome();
            row.insert(row.end(), {{c.ratio, 3}, {c.low, 3}, {c.high, 3}, name_of(c.verdict), {result.blocks, 0}});
        }
        row.resize(table.columns.size(), "");
    }
    return table;
}

}  // namespace

Report report_of(const CompareFindings& findings) {
    const std::vector<double> ms = times_of_variants(findings);
    std::vector<size_t> order(ms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return ms[i]; });
    const std::string first = escape_controls(findings.variants[0].variant().name);
    Report report{"rayscope compare: " + findings.experiment,
                  {{"file", findings.experiment}, {"device", describe(findings.device)}}};

    Table stages = comparison_table(fmt::format("Each stage, with \"{}\" as side A", first), {"B", "stage"});
    stages.legend = "The columns are as above. A kernel or a transfer is timed by the device's clock.";
    std::vector<std::pair<std::string, Comparison>> intervals;
    for (const Outcome& outcome : findings.outcomes) {
        const AbResult& result = outcome.runs[0];
        const std::string name = escape_controls(outcome.name);
        for (const StageComparison& stage : result.stages) add_comparison(stages, {name, stage.name}, stage);
        intervals.emplace_back(name, result.outcome());
        report.plots.push_back({fmt::format("Frame times, with \"{}\" as A and \"{}\" as B", first, name),
                                distribution_plot(result.frame_ms)});
        report.findings.push_back(fmt::format("\"{}\" takes {} times as long as \"{}\": {}.{}", name,
                                              describe(result.outcome()), first, name_of(result.outcome().verdict),
                                              advice_on(result, findings.criteria)));
    }
    report.tables = {ranking_table(findings, ms, order), stages};
    if (findings.outcomes[0].runs.size() > 1) report.tables.push_back(repeats_table("variant", findings.outcomes));
    report.plots.insert(report.plots.begin(),
                        {fmt::format("Each frame time divided by that of \"{}\", and the margin of 1%", first),
                         interval_plot(intervals, findings.criteria.margin)});
    if (intervals.size() > 1)
        report.findings.push_back(
            fmt::format("With 95% confidence, all {} intervals contain their true ratios.", intervals.size()));
    for (const compare::VariantWorkload& workload : findings.variants) {
        if (workload.variant().is_checked) continue;
        report.findings.push_back(
            fmt::format("The output of \"{}\" was not checked.", escape_controls(workload.variant().name)));
    }
    return report;
}

Json json_of(const CompareFindings& findings) {
    const std::vector<double> ms = times_of_variants(findings);
    Json json{{"device", json_of(findings.device)}, {"experiment", findings.experiment}};
    for (size_t i = 0; i < ms.size(); ++i) {
        const compare::Variant& variant = findings.variants[i].variant();
        const Outcome& outcome = findings.outcomes[i > 0 ? i - 1 : 0];
        const AbResult& result = outcome.runs[0];
        Json& entry = json["variants"].emplace_back(Json{{"name", variant.name},
                                                         {"ms", ms[i]},
                                                         {"bytes_per_s", 1000 * variant.bytes / ms[i]},
                                                         {"items_per_s", 1000 * variant.items / ms[i]},
                                                         {"checked", variant.is_checked},
                                                         {"frame_ms", json_of_times(result.frame_ms[i > 0 ? 1 : 0])},
                                                         {"kernels", json_of(findings.variants[i].kernel_memory())}});
        if (i == 0) continue;
        entry.update(json_of(result));
        entry.update(
            {{"blocks_to_settle", json_or_null(blocks_to_settle(result.outcome(), result.blocks, findings.criteria))},
             {"runs", verdict_counts(outcome)}});
    }
    return json;
}

}  // namespace rayscope

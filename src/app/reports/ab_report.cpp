#include "app/reports/ab_report.hpp"

#include "app/reports/comparisons.hpp"
#include "measure/report/comparison_table.hpp"
#include "measure/report/plots.hpp"

namespace rayscope {
namespace {

const ViewOutcome* view_where(const AbFindings& findings, Verdict verdict) {
    const auto found = std::ranges::find(findings.views, verdict,
                                         [](const ViewOutcome& view) { return view.runs[0].outcome().verdict; });
    return found == findings.views.end() ? nullptr : &*found;
}

bool winner_flips(const AbFindings& findings) {
    return view_where(findings, Verdict::faster) && view_where(findings, Verdict::slower);
}

Json tally_of(const ViewOutcome& view) {
    const auto misses_1 = [](const Comparison& c) { return c.low > 1 || c.high < 1; };
    Json tally{{"count", view.runs.size()},
               {"intervals_missing_1", std::ranges::count_if(view.runs, misses_1, &AbResult::outcome)}};
    for (const std::string_view verdict : names_of(Verdict{})) {
        tally[std::string(verdict)] =
            std::ranges::count(view.runs, verdict, [](const AbResult& run) { return name_of(run.outcome().verdict); });
    }
    return tally;
}

Table tally_table(const AbFindings& findings) {
    Table table{"Repeated experiments", {"view", "runs", "intervals that miss 1"}};
    for (const std::string_view verdict : names_of(Verdict{})) table.columns.emplace_back(verdict);
    table.columns.emplace_back("longest, s");
    for (const ViewOutcome& view : findings.views) {
        std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{view.name});
        for (const Json& count : tally_of(view)) row.emplace_back(count.get<double>(), 0);
        row.emplace_back(view.seconds, 2);
    }
    return table;
}

}  // namespace

Report report_of(const AbFindings& findings) {
    Report report = findings.bench.start_report("ab");
    report.facts.insert(report.facts.end(), {{"A", findings.names[0]}, {"B", findings.names[1]}});
    Table table = comparison_table(fmt::format("Medians, and B's time over A's with its 95% interval, from {} blocks",
                                               findings.views[0].runs[0].blocks),
                                   {"view", "stage"});
    std::vector<std::pair<std::string, Comparison>> intervals;
    for (const ViewOutcome& view : findings.views) {
        const AbResult& result = view.runs[0];
        for (const StageComparison& stage : result.stages) add_comparison(table, {view.name, stage.name}, stage);
        add_comparison(table, {view.name, result.frame.name}, result.frame);
        intervals.emplace_back(view.name, result.outcome());
        report.plots.push_back({"Frame times of the view " + view.name, distribution_plot(result.frame_ms)});
        report.findings.push_back(fmt::format("View {}: B takes {} times as long as A: {}.", view.name,
                                              describe(result.outcome()), name_of(result.outcome().verdict)));
    }
    report.tables = {table};
    if (findings.views[0].runs.size() > 1) report.tables.push_back(tally_table(findings));
    report.plots.insert(report.plots.begin(),
                        {"B's frame time over A's, and the margin of 1%", interval_plot(intervals, Criteria().margin)});
    if (winner_flips(findings)) {
        report.findings.push_back(fmt::format("The winner flips: B wins the view {}, and A wins the view {}.",
                                              view_where(findings, Verdict::faster)->name,
                                              view_where(findings, Verdict::slower)->name));
    }
    if (findings.is_same_code)
        report.findings.emplace_back("Both sides are the same code, so any difference is noise.");
    return report;
}

Json json_of(const AbFindings& findings) {
    Json json = findings.bench.json();
    for (size_t side = 0; side < 2; ++side) {
        json[side == 0 ? "a" : "b"] = {{"name", findings.names[side]},
                                       {"strategy", json_of(findings.sides[side].strategy)}};
    }
    json.update(json_of(findings.views[0].runs[0]));
    json.update({{"same_code", findings.is_same_code}, {"winner_flips", winner_flips(findings)}});
    for (const ViewOutcome& view : findings.views) {
        Json& entry = json["views"].emplace_back(Json{{"name", view.name}, {"seconds", view.seconds}});
        entry.update(json_of(view.runs[0]));
        entry["runs"] = tally_of(view);
    }
    return json;
}

}  // namespace rayscope

#include "app/reports/reports.hpp"

namespace rayscope {
namespace {

Json comparison_json(const StageComparison& stage) {
    Json json = stage.comparison ? json_of(*stage.comparison)
                                 : Json{{"ratio", nullptr}, {"interval", nullptr}, {"verdict", nullptr}};
    json.update({{"a_ms", json_or_null(stage.ms[0])}, {"b_ms", json_or_null(stage.ms[1])}});
    return json;
}

const ViewOutcome* view_where(const AbFindings& findings, Verdict verdict) {
    const auto found = std::ranges::find(findings.views, verdict,
                                         [](const ViewOutcome& view) { return view.runs[0].outcome().verdict; });
    return found == findings.views.end() ? nullptr : &*found;
}

bool winner_flips(const AbFindings& findings) {
    return view_where(findings, Verdict::faster) && view_where(findings, Verdict::slower);
}

Json verdict_counts(const ViewOutcome& view) {
    const auto misses_1 = [](const Comparison& c) { return c.low > 1 || c.high < 1; };
    Json counts{{"count", view.runs.size()},
                {"intervals_missing_1", std::ranges::count_if(view.runs, misses_1, &AbResult::outcome)}};
    for (const std::string_view verdict : names_of(Verdict{})) {
        counts[std::string(verdict)] =
            std::ranges::count(view.runs, verdict, [](const AbResult& run) { return name_of(run.outcome().verdict); });
    }
    return counts;
}

Table repeats_table(const AbFindings& findings) {
    Table table{"Repeated experiments", {"view", "runs", "intervals that miss 1"}};
    for (const std::string_view verdict : names_of(Verdict{})) table.columns.emplace_back(verdict);
    table.columns.emplace_back("longest, s");
    for (const ViewOutcome& view : findings.views) {
        std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{view.name});
        for (const Json& count : verdict_counts(view)) row.emplace_back(count.get<double>(), 0);
        row.emplace_back(view.seconds, 2);
    }
    return table;
}

}  // namespace

Json json_of(const Comparison& comparison) {
    return {{"ratio", comparison.ratio},
            {"interval", {comparison.low, comparison.high}},
            {"verdict", name_of(comparison.verdict)}};
}

Json json_of(const AbResult& result) {
    Json json = comparison_json(result.frame);
    json.update({{"blocks", result.blocks},
                 {"blocks_to_settle", json_or_null(blocks_to_settle(result.outcome(), result.blocks))},
                 {"stages", Json::array()}});
    for (const StageComparison& stage : result.stages) {
        json["stages"].emplace_back(Json{{"name", stage.name}}).update(comparison_json(stage));
    }
    return json;
}

Json json_of(const Candidate& candidate) {
    Json json{{"strategy", json_of(candidate.strategy)}};
    json.update(json_of(candidate.result));
    return json;
}

void add_candidates(Report& report, const std::string& title, const Strategy& base,
                    std::span<const Candidate> candidates) {
    Table table = comparison_table(title, {"B"});
    std::vector<std::pair<std::string, Comparison>> intervals;
    for (const auto& [strategy, result] : candidates) {
        const std::string name = strategy == base ? "unchanged" : describe(differences(base, strategy));
        add_comparison(table, {name}, result.frame);
        intervals.emplace_back(name, result.outcome());
    }
    report.tables.push_back(table);
    report.plots.push_back({title, interval_plot(intervals, Criteria().margin)});
}

Report report_of(const AbFindings& findings) {
    Report report = findings.bench.start_report("ab");
    report.facts.insert(report.facts.end(), {{"A", findings.names[0]}, {"B", findings.names[1]}});
    Table table =
        comparison_table(fmt::format("Mean times, and B's time divided by A's with its 95% interval, from {} blocks",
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
        if (result.outcome().verdict != Verdict::inconclusive) continue;
        const auto blocks = blocks_to_settle(result.outcome(), result.blocks);
        report.findings.back() += blocks ? fmt::format(" --blocks {} would probably settle it.", *blocks)
                                         : " Settling it would probably take more blocks than --blocks allows.";
    }
    report.tables = {table};
    if (findings.views[0].runs.size() > 1) report.tables.push_back(repeats_table(findings));
    report.plots.insert(report.plots.begin(), {"B's frame time divided by A's, and the margin of 1%",
                                               interval_plot(intervals, Criteria().margin)});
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
        entry["runs"] = verdict_counts(view);
    }
    return json;
}

}  // namespace rayscope

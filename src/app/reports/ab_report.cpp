#include "app/reports/reports.hpp"

namespace rayscope {
namespace {

Json comparison_json(const StageComparison& stage) {
    Json json = stage.comparison ? json_of(*stage.comparison)
                                 : Json{{"ratio", nullptr}, {"interval", nullptr}, {"verdict", nullptr}};
    json.update({{"a_ms", json_or_null(stage.ms[0])}, {"b_ms", json_or_null(stage.ms[1])}});
    return json;
}

const Outcome* view_where(const AbFindings& findings, Verdict verdict) {
    const auto found =
        std::ranges::find(findings.views, verdict, [](const Outcome& view) { return view.runs[0].outcome().verdict; });
    return found == findings.views.end() ? nullptr : &*found;
}

bool winner_flips(const AbFindings& findings) {
    return view_where(findings, Verdict::faster) && view_where(findings, Verdict::slower);
}

Table error_table(const AbFindings& findings) {
    Table table{"Each side's time and error", {"view", "A ms", "A error", "B ms", "B error"}};
    table.legend = fmt::format(
        "An error is the root mean square difference, in levels from 0 to 255, between a side's picture after {} "
        "frames\n"
        "and a reference of {} samples per pixel.",
        frames_for_error, findings.errors[0].reference_samples);
    for (size_t i = 0; i < findings.views.size(); ++i) {
        const auto& ms = findings.views[i].runs[0].frame.ms;
        const auto& errors = findings.errors[i].of_sides;
        table.rows.push_back({findings.views[i].name, {ms[0], 3}, {errors[0], 2}, {ms[1], 3}, {errors[1], 2}});
    }
    return table;
}

Json view_json(const AbFindings& findings, size_t view) {
    Json json = json_of(findings.views[view].runs[0]);
    if (findings.errors.empty()) return json;
    const PictureErrors& errors = findings.errors[view];
    json.update({{"a_error", errors.of_sides[0]},
                 {"b_error", errors.of_sides[1]},
                 {"reference_spp", errors.reference_samples}});
    return json;
}

}  // namespace

Json verdict_counts(const Outcome& outcome) {
    const auto misses_1 = [](const Comparison& c) { return c.low > 1 || c.high < 1; };
    const auto has_stage_verdict = [](const AbResult& run) {
        return std::ranges::any_of(run.stages, [](const StageComparison& stage) {
            const auto& c = stage.comparison;
            return c && (c->verdict == Verdict::faster || c->verdict == Verdict::slower);
        });
    };
    const std::vector<AbResult>& runs = outcome.runs;
    Json counts{{"count", runs.size()},
                {"intervals_missing_1", std::ranges::count_if(runs, misses_1, &AbResult::outcome)}};
    for (const std::string_view verdict : names_of(Verdict{})) {
        counts[std::string(verdict)] =
            std::ranges::count(runs, verdict, [](const AbResult& run) { return name_of(run.outcome().verdict); });
    }
    counts["with_stage_verdicts"] = std::ranges::count_if(runs, has_stage_verdict);
    return counts;
}

Table repeats_table(std::string first_column, std::span<const Outcome> outcomes) {
    Table table{"Repeated experiments", {std::move(first_column), "runs", "intervals that miss 1"}};
    for (const std::string_view verdict : names_of(Verdict{})) table.columns.emplace_back(verdict);
    table.columns.insert(table.columns.end(), {"stages", "longest, s"});
    table.legend =
        "Each verdict is counted for the whole frame. stages counts the runs that call any stage faster or slower.";
    for (const Outcome& outcome : outcomes) {
        std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{outcome.name});
        for (const Json& count : verdict_counts(outcome)) row.emplace_back(count.get<double>(), 0);
        row.emplace_back(outcome.seconds, 2);
    }
    return table;
}

std::string advice_on(const AbResult& result, const Criteria& criteria) {
    if (result.outcome().verdict != Verdict::inconclusive) return "";
    const auto blocks = blocks_to_settle(result.outcome(), result.blocks, criteria);
    return blocks ? fmt::format(" --blocks {} would probably settle it.", *blocks)
                  : " Settling it would probably take more blocks than --blocks allows.";
}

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
    for (const Outcome& view : findings.views) {
        const AbResult& result = view.runs[0];
        for (const StageComparison& stage : result.stages) add_comparison(table, {view.name, stage.name}, stage);
        add_comparison(table, {view.name, result.frame.name}, result.frame);
        intervals.emplace_back(view.name, result.outcome());
        report.plots.push_back({"Frame times of the view " + view.name, distribution_plot(result.frame_ms)});
        report.findings.push_back(fmt::format("View {}: B takes {} times as long as A: {}.{}", view.name,
                                              describe(result.outcome()), name_of(result.outcome().verdict),
                                              advice_on(result)));
    }
    report.tables = {table};
    if (!findings.errors.empty()) report.tables.push_back(error_table(findings));
    if (findings.views[0].runs.size() > 1) report.tables.push_back(repeats_table("view", findings.views));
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
    json.update(view_json(findings, 0));
    json.update({{"same_code", findings.is_same_code}, {"winner_flips", winner_flips(findings)}});
    for (const Outcome& view : findings.views) {
        Json& entry = json["views"].emplace_back(Json{{"name", view.name}, {"seconds", view.seconds}});
        entry.update(view_json(findings, &view - findings.views.data()));
        entry["runs"] = verdict_counts(view);
    }
    return json;
}

}  // namespace rayscope

#include "app/reports/comparisons.hpp"

#include "measure/report/comparison_table.hpp"
#include "measure/report/plots.hpp"

namespace rayscope {
namespace {

Json stage_json(const StageComparison& stage) {
    Json json = stage.comparison ? json_of(*stage.comparison)
                                 : Json{{"ratio", nullptr}, {"interval", nullptr}, {"verdict", nullptr}};
    json.update({{"a_ms", json_or_null(stage.median_ms[0])}, {"b_ms", json_or_null(stage.median_ms[1])}});
    return json;
}

}  // namespace

Json json_of(const Comparison& comparison) {
    return {{"ratio", comparison.ratio},
            {"interval", {comparison.low, comparison.high}},
            {"verdict", name_of(comparison.verdict)}};
}

Json json_of(const AbResult& result) {
    Json json = stage_json(result.frame);
    json.update({{"blocks", result.blocks}, {"stages", Json::array()}});
    for (const StageComparison& stage : result.stages) {
        json["stages"].emplace_back(Json{{"name", stage.name}}).update(stage_json(stage));
    }
    return json;
}

Json json_of(const Contender& contender) {
    Json json{{"strategy", json_of(contender.strategy)}};
    json.update(json_of(contender.result));
    return json;
}

void add_contenders(Report& report, const std::string& title, const Strategy& base,
                    std::span<const Contender> contenders) {
    Table table = comparison_table(title, {"B"});
    std::vector<std::pair<std::string, Comparison>> intervals;
    for (const auto& [strategy, result] : contenders) {
        const std::string name = strategy == base ? "unchanged" : describe(differences(base, strategy));
        add_comparison(table, {name}, result.frame);
        intervals.emplace_back(name, result.outcome());
    }
    report.tables.push_back(table);
    report.plots.push_back({title, interval_plot(intervals, Criteria().margin)});
}

}  // namespace rayscope

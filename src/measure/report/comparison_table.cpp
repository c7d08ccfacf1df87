#include "measure/report/comparison_table.hpp"

namespace rayscope {

Table comparison_table(std::string title, std::vector<std::string> first_columns) {
    first_columns.insert(first_columns.end(), {"A ms", "B ms", "B/A", "low", "high", "B is"});
    return {std::move(title), std::move(first_columns)};
}

void add_comparison(Table& table, std::vector<Cell> first_cells, const StageComparison& stage) {
    std::vector<Cell>& row = table.rows.emplace_back(std::move(first_cells));
    for (const auto& ms : stage.median_ms) row.push_back(ms ? Cell(ms, 3) : Cell(""));
    if (const auto& c = stage.comparison)
        row.insert(row.end(), {{c->ratio, 3}, {c->low, 3}, {c->high, 3}, name_of(c->verdict)});
    row.resize(table.columns.size(), "");
}

}  // namespace rayscope

#pragma once

#include "measure/experiment.hpp"
#include "measure/report/report.hpp"

namespace rayscope {

/// The columns of add_comparison, after those that are given.
Table comparison_table(std::string title, std::vector<std::string> first_columns);
void add_comparison(Table& table, std::vector<Cell> first_cells, const StageComparison& stage);

}  // namespace rayscope

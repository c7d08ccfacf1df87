#pragma once

#include <array>
#include <string>
#include <vector>

#include "measure/statistics.hpp"

/// SVG for a report's page, which has the style.
namespace rayscope {

/// Each frame's time in turn.
std::string series_plot(const std::vector<double>& ms);

std::string bar_plot(const std::vector<std::pair<std::string, double>>& ms);

/// A's times above the axis, and B's below it.
std::string distribution_plot(const std::array<std::vector<double>, 2>& ms);

/// Ratios with their intervals, over the band of the margin.
std::string interval_plot(const std::vector<std::pair<std::string, Comparison>>& rows, double margin);

}  // namespace rayscope

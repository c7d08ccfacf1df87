#include "measure/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rayscope {

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(values.at(below), values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

Summary summarize(const std::vector<double>& values) {
    return {.min = quantile(values, 0),
            .median = median(values),
            .p95 = quantile(values, 0.95),
            .p99 = quantile(values, 0.99),
            .max = quantile(values, 1),
            .mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
            .spread = quantile(values, 0.75) - quantile(values, 0.25)};
}

}  // namespace rayscope

#pragma once

#include <span>
#include <vector>

namespace rayscope {

/// Interpolates between the two nearest values. `share` is from 0 to 1, and there is at least one value.
double quantile(std::vector<double> values, double share);

inline double median(std::vector<double> values) {
    return quantile(std::move(values), 0.5);
}

struct Summary {
    double min = 0;
    double median = 0;
    double p95 = 0;
    double p99 = 0;
    double max = 0;
    double mean = 0;
    double spread = 0;  ///< from the first quartile to the third
};

Summary summarize(const std::vector<double>& values);

}  // namespace rayscope

#pragma once

#include <array>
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

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
double round_number_above(double value);

/// Two series in the same equal bins, whose range leaves out rare outliers. Those count in the first or the last bin.
struct Histograms {
    double low = 0, high = 0;
    std::array<std::vector<double>, 2> heights;  ///< the tallest is 1
};

Histograms histograms_of(const std::array<std::vector<double>, 2>& series, int bins);

}  // namespace rayscope

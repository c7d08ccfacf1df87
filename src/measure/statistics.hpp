#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"

namespace rayscope {

// Descriptive statistics (summary.cpp)

/// Interpolates between the two nearest values. `fraction` is from 0 to 1, and there must be at least one value.
double quantile(std::vector<double> values, double fraction);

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
    double spread = 0;  ///< the interquartile range
};

Summary summarize(const std::vector<double>& values);

/// The smallest number that is at least `value` and is 1, 2 or 5 times a power of ten.
double round_number_above(double value);

/// Two series in the same equal bins. The range leaves out rare outliers, which are counted in the first or the last
/// bin.
struct Histograms {
    double low = 0, high = 0;
    std::array<std::vector<double>, 2> heights;  ///< scaled so that the tallest is 1
};

Histograms histograms_of(const std::array<std::vector<double>, 2>& series, int bins);

// Confidence intervals (statistics.cpp)

/// What B is, compared with A.
enum class Verdict { faster, slower, equivalent, inconclusive };

Names names_of(Verdict);

struct Criteria {
    double confidence = 0.95;
    double margin = 0.01;  ///< a relative difference smaller than this does not count

    /// The criteria for each of several comparisons, such that all their intervals together have this confidence
    /// (Bonferroni's correction).
    Criteria shared_among(size_t count) const {
        return {1 - (1 - confidence) / static_cast<double>(std::max<size_t>(count, 1)), margin};
    }
};

/// B's time divided by A's, with its confidence interval.
struct Comparison {
    double ratio = 1;
    double low = 1;
    double high = 1;
    Verdict verdict = Verdict::inconclusive;
};

/// The t for which Student's distribution has the probability `confidence` between -t and t.
double student_t(double confidence, size_t degrees_of_freedom);

/// Makes the interval and the verdict from the logarithm of the ratio and its standard error.
Comparison compare_log_ratio(double log_ratio, double error, size_t degrees_of_freedom, const Criteria& criteria);

/// Takes the logarithm of the ratio in each of at least two blocks, in the order in which they were measured.
///
/// A t interval assumes independent values, but a slow disturbance makes neighbouring blocks alike, which would make
/// the interval too narrow. So while neighbours are correlated, each two are averaged into one (the method of batch
/// means).
Comparison compare_blocks(std::vector<double> log_ratios, const Criteria& criteria = {});

/// Whether the interval is narrow beside the margin, or beside a large difference. A test may stop on this, whereas
/// stopping at the first verdict would make false verdicts more likely.
bool is_precise(const Comparison& comparison, const Criteria& criteria = {});

inline constexpr int max_blocks = 100'000;

/// The number of blocks that would probably give a verdict. It is empty if there is a
/// verdict already, or if that would take more than `max_blocks`.
std::optional<int> blocks_to_settle(const Comparison& comparison, size_t blocks, const Criteria& criteria = {});

/// The standard error of the logarithm of a series' median. Neighbouring values are correlated, so it is estimated from
/// the medians of `median_batches` consecutive parts of the series.
double median_error(const std::vector<double>& series);
inline constexpr size_t median_batches = 10;

/// Such as "1.023 (1.019 to 1.027)".
std::string describe(const Comparison& comparison);

}  // namespace rayscope

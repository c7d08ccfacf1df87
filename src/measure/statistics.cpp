#include "measure/statistics.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "measure/summary.hpp"

namespace rayscope {
namespace {

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sum of the products of deviations that are `lag` apart.
double scatter(const std::vector<double>& values, size_t lag) {
    const double mean = mean_of(values);
    double sum = 0;
    for (size_t i = lag; i < values.size(); ++i) sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum;
}

double standard_error(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    return count < 2 ? 0 : std::sqrt(scatter(values, 0) / (count - 1) / count);
}

/// A lenient test, since joining blocks needlessly only costs degrees of freedom.
bool is_autocorrelated(const std::vector<double>& values) {
    return scatter(values, 1) > scatter(values, 0) / std::sqrt(values.size());
}

}  // namespace

Names names_of(Verdict) {
    static constexpr std::string_view names[] = {"faster", "slower", "equivalent", "inconclusive"};
    return names;
}

double student_t(double confidence, size_t degrees_of_freedom) {
    // With t = sqrt(n) tan(angle), the density is cos(angle)^(n - 1) on a quarter circle.
    constexpr size_t steps = 4096;
    constexpr double step = std::numbers::pi / 2 / steps;
    const auto freedom = static_cast<double>(degrees_of_freedom);
    std::vector<double> below(steps + 1);
    for (size_t i = 0; i < steps; ++i) below[i + 1] = below[i] + std::pow(std::cos((i + 0.5) * step), freedom - 1);
    const double wanted = confidence * below.back();
    const auto above = std::ranges::lower_bound(below, wanted);
    const double angle = step * ((above - below.begin()) - (*above - wanted) / (*above - above[-1]));
    return std::sqrt(freedom) * std::tan(angle);
}

Comparison judge(double log_ratio, double error, size_t degrees_of_freedom, const Criteria& criteria) {
    const double reach = student_t(criteria.confidence, degrees_of_freedom) * error;
    Comparison result{std::exp(log_ratio), std::exp(log_ratio - reach), std::exp(log_ratio + reach)};
    const double least = 1 - criteria.margin, most = 1 + criteria.margin;
    if (result.high < least) result.verdict = Verdict::faster;
    if (result.low > most) result.verdict = Verdict::slower;
    if (result.low >= least && result.high <= most) result.verdict = Verdict::equivalent;
    return result;
}

Comparison compare_blocks(std::vector<double> log_ratios, const Criteria& criteria) {
    constexpr size_t fewest_joined = 7;
    const double mean = mean_of(log_ratios);
    while (log_ratios.size() >= 2 * fewest_joined && is_autocorrelated(log_ratios)) {
        for (size_t i = 0; i < log_ratios.size() / 2; ++i)
            log_ratios[i] = (log_ratios[2 * i] + log_ratios[2 * i + 1]) / 2;
        log_ratios.resize(log_ratios.size() / 2);
    }
    return judge(mean, standard_error(log_ratios), log_ratios.size() - 1, criteria);
}

double median_error(const std::vector<double>& series) {
    std::vector<double> logs(std::min(median_stretches, series.size()));
    const auto start_of = [&](size_t stretch) { return series.begin() + stretch * series.size() / logs.size(); };
    for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(median({start_of(i), start_of(i + 1)}));
    return standard_error(logs);
}

std::string describe(const Comparison& comparison) {
    return fmt::format("{:.3f} ({:.3f} to {:.3f})", comparison.ratio, comparison.low, comparison.high);
}

}  // namespace rayscope

#include "measure/statistics.hpp"

#include <fmt/core.h>

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace rayscope {
namespace {

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sum of the products of deviations that are `lag` apart.
double lagged_products(const std::vector<double>& values, size_t lag) {
    const double mean = mean_of(values);
    double sum = 0;
    for (size_t i = lag; i < values.size(); ++i) sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum;
}

double standard_error(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    return count < 2 ? 0 : std::sqrt(lagged_products(values, 0) / (count - 1) / count);
}

/// The test is lenient, because joining blocks without need only costs degrees of freedom.
bool is_autocorrelated(const std::vector<double>& values) {
    return lagged_products(values, 1) > lagged_products(values, 0) / std::sqrt(values.size());
}

}  // namespace

Names names_of(Verdict) {
    static constexpr std::string_view names[] = {"faster", "slower", "equivalent", "inconclusive"};
    return names;
}

double student_t(double confidence, size_t degrees_of_freedom) {
    const boost::math::students_t distribution(static_cast<double>(degrees_of_freedom));
    return boost::math::quantile(distribution, (1 + confidence) / 2);
}

Comparison compare_log_ratio(double log_ratio, double error, size_t degrees_of_freedom, const Criteria& criteria) {
    const double half_width = student_t(criteria.confidence, degrees_of_freedom) * error;
    Comparison result{std::exp(log_ratio), std::exp(log_ratio - half_width), std::exp(log_ratio + half_width)};
    const double lower_bound = 1 - criteria.margin, upper_bound = 1 + criteria.margin;
    if (result.high < lower_bound) result.verdict = Verdict::faster;
    if (result.low > upper_bound) result.verdict = Verdict::slower;
    if (result.low >= lower_bound && result.high <= upper_bound) result.verdict = Verdict::equivalent;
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
    return compare_log_ratio(mean, standard_error(log_ratios), log_ratios.size() - 1, criteria);
}

bool is_precise(const Comparison& comparison, const Criteria& criteria) {
    const double half_width = std::log(comparison.high / comparison.low) / 2;
    return half_width <= std::max(0.75 * criteria.margin, 0.1 * std::abs(std::log(comparison.ratio)));
}

std::optional<int> blocks_to_settle(const Comparison& comparison, size_t blocks, const Criteria& criteria) {
    if (comparison.verdict != Verdict::inconclusive) return std::nullopt;
    const auto distance_to = [&](double bound) { return std::abs(std::log(bound / comparison.ratio)); };
    // The estimate may lie on a bound by chance, but the true ratio is then likely to be some way from it.
    const double half_width = distance_to(comparison.high);
    const double gap =
        std::max(std::min(distance_to(1 - criteria.margin), distance_to(1 + criteria.margin)), half_width / 4);
    // An interval that just fits into the gap does so in half of all tests, and with twice the blocks in four of five.
    const double needed = 2 * static_cast<double>(blocks) * std::pow(half_width / gap, 2);
    return needed <= max_blocks ? std::optional(static_cast<int>(round_number_above(needed))) : std::nullopt;
}

double median_error(const std::vector<double>& series) {
    std::vector<double> logs(std::min(median_batches, series.size()));
    const auto start_of = [&](size_t batch) { return series.begin() + batch * series.size() / logs.size(); };
    for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(median({start_of(i), start_of(i + 1)}));
    return standard_error(logs);
}

std::string describe(const Comparison& comparison) {
    return fmt::format("{:.3f} ({:.3f} to {:.3f})", comparison.ratio, comparison.low, comparison.high);
}

}  // namespace rayscope

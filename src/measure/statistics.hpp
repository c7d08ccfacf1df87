#pragma once

#include <vector>

#include "core/names.hpp"

namespace rayscope {

/// Of B against A.
enum class Verdict { faster, slower, equivalent, inconclusive };

Names names_of(Verdict);

struct Criteria {
    double confidence = 0.95;
    double margin = 0.01;  ///< differences within this share do not count
};

/// B's time over A's.
struct Comparison {
    double ratio = 1;
    double low = 1;
    double high = 1;
    Verdict verdict = Verdict::inconclusive;
};

/// The t within which Student's distribution has the share `confidence`.
double student_t(double confidence, size_t degrees_of_freedom);

/// From the logarithm of the ratio, and its standard error.
Comparison judge(double log_ratio, double error, size_t degrees_of_freedom, const Criteria& criteria);

/// From one logarithm for each of at least two blocks, in their order. Neighbours are joined while they correlate.
Comparison compare_blocks(std::vector<double> log_ratios, const Criteria& criteria = {});

/// The standard error of the logarithm of a series' median, from its ten stretches, since neighbours correlate.
double median_error(const std::vector<double>& series);
inline constexpr size_t median_stretches = 10;

/// "1.023 (1.019 to 1.027)"
std::string describe(const Comparison& comparison);

}  // namespace rayscope

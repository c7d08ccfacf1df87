#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/stopwatch.hpp"

/// Counts and times the process's OpenCL calls.
namespace rayscope {

struct ApiFunction {
    std::string_view name;
    uint64_t calls = 0;
    double total_ms = 0;
    double min_ms = 0;
    double max_ms = 0;

    double mean_ms() const { return total_ms / static_cast<double>(calls); }
};

/// The functions called since the last reset, by falling total time.
std::vector<ApiFunction> api_summary();

void reset_api_summary();

double total_ms(const std::vector<ApiFunction>& summary);

/// Contexts, queues, programs, kernels, buffers and images: all objects but the event that each command gets.
uint64_t objects_created(const std::vector<ApiFunction>& summary);

/// Without it, calls are neither counted nor timed.
void set_api_tracing(bool is_on);

/// Records one call, from construction to destruction. `name` is a literal.
class ApiCall {
public:
    explicit ApiCall(std::string_view name);
    ~ApiCall();
    ApiCall(const ApiCall&) = delete;
    ApiCall& operator=(const ApiCall&) = delete;

private:
    std::string_view name_;
    std::optional<double> start_ms_;
};

}  // namespace rayscope

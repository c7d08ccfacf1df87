#pragma once

#include <cstdint>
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
};

/// The functions called since the last reset, by falling total time.
std::vector<ApiFunction> api_summary();

void reset_api_summary();

/// Contexts, queues, programs, kernels, buffers and images: all objects but the event that each command gets.
uint64_t objects_created(const std::vector<ApiFunction>& summary);

/// Records one call, from construction to destruction. `name` is a literal.
class ApiCall {
public:
    explicit ApiCall(std::string_view name) : name_(name) {}
    ~ApiCall();
    ApiCall(const ApiCall&) = delete;
    ApiCall& operator=(const ApiCall&) = delete;

private:
    std::string_view name_;
    Stopwatch watch_;
};

}  // namespace rayscope

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compute/context.hpp"

namespace rayscope {

/// Repeats of one operation of the OpenCL runtime.
struct ProbeTimes {
    std::string group;
    std::string name;
    std::vector<double> ms;
    double amount = 0;  ///< of `unit` that each repeat deals with, if a rate means anything
    std::string unit;
};

/// `source` is entry/probe.cl. Each operation is repeated for about `ms_each`, and at least three times. `progress`
/// gets the share that is done.
std::vector<ProbeTimes> probe_runtime(const Context& context, const std::string& source, double ms_each,
                                      const std::function<void(double)>& progress);

}  // namespace rayscope

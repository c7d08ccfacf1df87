#pragma once

#include "compute/api_calls.hpp"
#include "compute/program.hpp"

namespace rayscope::viewer {

/// The OpenCL calls of the last second in which there were any, the objects, and the kernels' memory.
class RuntimeTables {
public:
    void show(const std::vector<KernelMemory>& kernels);

private:
    std::vector<ApiFunction> calls_;
    Stopwatch since_reset_;
    int next_frame_ = -1;  ///< ImGui's, if it stays shown
};

}  // namespace rayscope::viewer

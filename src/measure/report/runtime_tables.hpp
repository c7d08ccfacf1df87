#pragma once

#include "compute/api_calls.hpp"
#include "compute/objects.hpp"
#include "compute/program.hpp"
#include "measure/report/report.hpp"

/// What `bench` and the overlay both show of the OpenCL runtime.
namespace rayscope {

Table api_table(const std::vector<ApiFunction>& api);
Table object_table(const std::vector<ObjectCount>& objects);
Table kernel_table(const std::vector<KernelMemory>& kernels);

}  // namespace rayscope

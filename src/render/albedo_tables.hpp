#pragma once

#include "render/kernel_library.hpp"

namespace rayscope {

/// The slices that the library's features need, integrated on the device by the kernels' own lobes, or from the cache.
Memory make_albedo_tables(const Context& context, KernelLibrary& kernels);

}  // namespace rayscope

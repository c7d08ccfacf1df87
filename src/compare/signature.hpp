#pragma once

#include "compare/experiment_file.hpp"

namespace rayscope::compare {

/// Throws an Error that names the parameter, unless the launch's arguments are what its kernel takes. Drivers check
/// little of this, and a wrong argument gives wrong results or a crash.
void check_signature(const Context& context, const Launch& launch, const Kernel& kernel, std::span<const Array> arrays);

}  // namespace rayscope::compare

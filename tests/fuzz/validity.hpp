#pragma once

#include "scene/scene.hpp"

namespace rayscope::fuzz {

/// Throws a std::logic_error that names the promise, unless it `holds`.
void require(bool holds, const char* promise);

/// Requires what import/load.hpp promises of a scene.
void check_valid(const Scene& scene);

}  // namespace rayscope::fuzz

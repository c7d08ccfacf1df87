#pragma once

#include <map>
#include <string>

#include "scene/scene.hpp"

namespace rayscope {

/// Macros of the kernels, by name.
using Defines = std::map<std::string, int>;

/// The HAS_ macros: what the scene uses, so that kernels pay for nothing else.
Defines features_of(const Scene& scene, bool has_instances);

}  // namespace rayscope

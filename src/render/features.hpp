#pragma once

#include <map>
#include <string>

#include "render/strategy.hpp"
#include "scene/scene.hpp"

namespace rayscope {

/// Macros of the kernels, by name.
using Defines = std::map<std::string, int>;

/// The HAS_ macros: what the scene uses, so that kernels pay for nothing else.
Defines features_of(const Scene& scene, bool has_instances);

/// How many coherent rays a work-item traces at once.
int packet_size(const Device& device, const Strategy& strategy);

/// The macros that a strategy and the settings choose.
Defines variant_of(const Device& device, const Strategy& strategy, const TraceSettings& trace = {});

}  // namespace rayscope

#pragma once

#include <fmt/core.h>

#include "scene/scene.hpp"

namespace rayscope::import {

void add_warning(Scene& scene, std::string message);

/// Adds a warning, unless the scene has the same one.
template <class... Args>
void warn(Scene& scene, fmt::format_string<Args...> format, Args&&... args) {
    add_warning(scene, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace rayscope::import

#include "import/warnings.hpp"

#include <algorithm>

namespace rayscope::import {

void add_warning(Scene& scene, std::string message) {
    constexpr size_t most_warnings = 200;
    if (scene.warnings.size() > most_warnings) return;
    if (std::ranges::find(scene.warnings, message) != scene.warnings.end()) return;
    scene.warnings.push_back(scene.warnings.size() == most_warnings ? "further warnings are not shown"
                                                                    : std::move(message));
}

}  // namespace rayscope::import

#pragma once

#include <optional>

#include "app/arguments.hpp"

namespace rayscope {

/// Which of a glTF file's animations plays, and the moment to show.
struct TimeOptions {
    std::optional<std::string> animation;
    std::optional<double> seconds;  ///< without it, the scene is as its file poses it

    void declare(Arguments& arguments);
};

}  // namespace rayscope

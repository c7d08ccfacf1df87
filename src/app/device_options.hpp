#pragma once

#include "app/arguments.hpp"
#include "compute/context.hpp"
#include "render/options.hpp"
#include "render/strategy.hpp"

namespace rayscope {

/// The options that say where and how the work runs.
struct DeviceOptions {
    std::string device;
    std::vector<Choice> choices;
    RenderOptions render;

    /// Without a window, `--set` refuses the axes that need one, and only the chosen `camera` variant is built.
    void declare(Arguments& arguments, bool has_window = false);

    Context open() const;
};

}  // namespace rayscope

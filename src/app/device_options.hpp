#pragma once

#include "app/arguments.hpp"
#include "compute/context.hpp"
#include "core/error.hpp"
#include "render/options.hpp"
#include "render/strategy.hpp"

namespace rayscope {

/// Throws an Error for an axis that only the viewer has.
void check_headless(const Axis& axis);

void warn_of_leaving_out(const Device& device, const Error& error);

/// The options that say where and how the work runs.
struct DeviceOptions {
    std::string device;
    std::vector<Choice> choices;
    RenderOptions render;
    bool untuned = false;
    bool takes_several = false;  ///< for the help; set it before `declare`

    /// Without a window, `--set` refuses the axes that need one, and only the chosen `camera` variant is built.
    void declare(Arguments& arguments, bool has_window = false);

    /// `--device` alone.
    void declare_device(Arguments& arguments);

    /// Whether `--device` is `all` or a list of indices.
    bool names_several() const;

    Context open() const;

    /// Of several, one that cannot be opened is left out with a warning.
    std::vector<Context> open_several() const;

    /// The device's defaults, under its tuned profile, under `--set`. Says so if the profile has a say.
    Strategy strategy(const Device& chosen) const;
};

}  // namespace rayscope

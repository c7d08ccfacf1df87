#pragma once

#include <filesystem>

#include "app/command.hpp"
#include "compute/context.hpp"
#include "core/error.hpp"
#include "job/device_group.hpp"

namespace rayscope {

/// As find_axis and parse_choice, for commands without a window. They throw an Error for the viewer's own axis.
const Axis& find_headless_axis(std::string_view name);
Choice parse_headless_choice(std::string_view text);

/// The options that say where and how the work runs.
struct DeviceOptions {
    std::string device;
    std::vector<Choice> choices;
    RenderOptions render;
    bool untuned = false;
    bool takes_several = false;  ///< changes the help, so it must be set before `declare`

    /// For a command without a window. `--set` fills `choices`.
    void declare(Arguments& arguments);

    /// For a command that has axes of its own. The help lists them too, and `on_set` gets the text of each `--set`.
    void declare(Arguments& arguments, std::span<const AxisDescription> other_axes,
                 const std::function<void(const std::string&)>& on_set);

    /// Declares only `--device`.
    void declare_device(Arguments& arguments);

    /// Whether `--device` is `all` or a list of indices.
    bool names_several() const;

    Context open() const;

    /// Opens the devices with their strategies. If there are several, one that cannot be opened is left out with a
    /// warning.
    std::vector<DeviceChoice> open_several() const;

    /// The device's defaults, overridden by its tuned profile and then by `--set`. It logs a note if the profile is
    /// used.
    Strategy strategy(const Device& chosen) const;
};

// A tuned profile holds the strategies that `tune` found for one device and driver.

/// There is none if the user has no home folder.
std::optional<std::filesystem::path> profile_file(const Device& device);

/// The result is empty if there is no profile. If the profile cannot be used, it is empty and a warning is logged.
std::vector<Choice> load_profile(const Device& device);

void store_profile(const std::filesystem::path& file, const Device& device, std::span<const Choice> choices);

}  // namespace rayscope

#include "app/device_options.hpp"

#include "core/error.hpp"

namespace rayscope {

void DeviceOptions::declare(Arguments& arguments, bool has_window) {
    render.switchable_camera = has_window;
    std::string axes = "A strategy; repeatable";
    for (const Axis& axis : strategy_axes()) {
        if (has_window || !axis.needs_window) axes += fmt::format("\n{}: {}", axis.name, list_names(axis.values));
    }
    const auto add_choice = [this, has_window](const std::string& text) {
        const Axis& axis = *choices.emplace_back(parse_choice(text)).axis;
        if (axis.needs_window && !has_window) throw Error("only the viewer has the strategy {}", axis.name);
    };
    arguments.group("Device");
    arguments.option("--device", "INDEX|NAME", "Default: the best GPU, else the CPU",
                     [this](auto& text) { device = text; });
    arguments.option("--set", "AXIS=VALUE", axes, add_choice, Arguments::Need::repeatable);
    arguments.option("--kernels", "FOLDER", "Edited files of kernels/, to use in place of the built-in ones",
                     [this](auto& text) { render.kernel_folder = text; });
}

Context DeviceOptions::open() const {
    return Context(select_device(list_devices(), device));
}

}  // namespace rayscope

#include "app/device_options.hpp"

#include <set>

#include "app/output.hpp"
#include "compute/disk_cache.hpp"
#include "compute/pocl_cache.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"

namespace rayscope {
namespace {

constexpr int profile_version = 1;

std::vector<Device> start_drivers() {
    std::vector<Device> devices = list_devices();
    pocl::explain_crashes();
    return devices;
}

}  // namespace

const Axis& find_headless_axis(std::string_view name) {
    // The name is spelt out here because the program may be built without the viewer.
    if (name == "present") throw Error("only the viewer has the strategy {}", name);
    return find_axis(name);
}

Choice parse_headless_choice(std::string_view text) {
    const Axis& axis = find_headless_axis(axis_name_in(text));
    return {&axis, parse_axis_value(axis, text)};
}

void DeviceOptions::declare(Arguments& arguments) {
    declare(arguments, {}, [this](const std::string& text) { choices.push_back(parse_headless_choice(text)); });
}

void DeviceOptions::declare(Arguments& arguments, std::span<const AxisDescription> other_axes,
                            const std::function<void(const std::string&)>& on_set) {
    std::string axes = "Change how the work is scheduled, but not the picture; may be given several times";
    const auto add_to_help = [&](const AxisDescription& axis) {
        axes += fmt::format("\n{}: {}", axis.name, list_names(axis.values));
    };
    std::ranges::for_each(strategy_axes(), add_to_help);
    std::ranges::for_each(other_axes, add_to_help);
    declare_device(arguments);
    arguments.option("--set", "AXIS=VALUE", axes, on_set, Arguments::Need::repeatable);
    arguments.flag("--untuned", "Ignore the strategy that `tune` stored for the device", untuned);
    arguments.option("--kernels", "FOLDER", "Use the edited kernel files in this folder instead of the built-in ones",
                     [this](auto& text) { render.kernel_folder = text; });
}

void DeviceOptions::declare_device(Arguments& arguments) {
    arguments.group("Device");
    std::string help = "The device to use. Default: the best GPU, or else the CPU";
    if (takes_several) help += "\nWith all, or a list such as 0,2, several devices share the samples";
    arguments.option("--device", takes_several ? "INDEX|NAME|all" : "INDEX|NAME", help,
                     [this](auto& text) { device = text; });
}

Strategy DeviceOptions::strategy(const Device& chosen) const {
    Strategy strategy = strategy_for(chosen, choices);
    std::vector<Choice> used;
    for (const Choice& tuned : untuned ? std::vector<Choice>() : load_profile(chosen)) {
        const Strategy next = changed(strategy, {&tuned, 1});
        if (std::ranges::count(choices, tuned.axis, &Choice::axis) > 0 || !objection_to(next, chosen).empty()) continue;
        strategy = next;
        used.push_back(tuned);
    }
    if (!used.empty()) log::note(fmt::format("using the tuned {}; --untuned ignores that", describe(used)));
    return strategy;
}

bool DeviceOptions::names_several() const {
    return device == "all" ||
           (device.find(',') != device.npos && device.find_first_not_of("0123456789,") == device.npos);
}

Context DeviceOptions::open() const {
    if (names_several()) throw UsageError("--device {}: only `render` uses several devices", device);
    return Context(select_device(start_drivers(), device));
}

std::vector<DeviceChoice> DeviceOptions::open_several() const {
    if (!names_several()) {
        const Context context = open();
        return {{context, strategy(context.device())}};
    }
    const std::vector<Device> devices = start_drivers();
    std::set<int> chosen;
    for (const std::string& choice : split(device == "all" ? "" : device, ',')) {
        chosen.insert(select_device(devices, choice).index);
    }
    std::vector<Context> contexts;
    for (const Device& candidate : devices) {
        try {
            if (device == "all" || chosen.contains(candidate.index)) contexts.emplace_back(candidate);
        } catch (const Error& error) {
            warn_of_leaving_out(candidate, error);
        }
    }
    if (contexts.empty()) throw Error("--device {}: no device could be opened", device);
    std::vector<DeviceChoice> opened;
    opened.reserve(contexts.size());
    for (const Context& context : contexts) opened.push_back({context, strategy(context.device())});
    return opened;
}

std::optional<std::filesystem::path> profile_file(const Device& device) {
    const std::string identity = fmt::format("{}\n{}\n{}", device.platform, device.name, device.driver);
    return config_file(fmt::format("tuned/{:.16}.json", digest(identity)));
}

std::vector<Choice> load_profile(const Device& device) {
    const auto file = profile_file(device);
    std::vector<Choice> choices;
    if (std::error_code ignored; !file || !exists(*file, ignored)) return choices;
    try {
        const Json profile = Json::parse(read_file(*file));
        if (profile.at("version") != profile_version) throw Error("its version needs a newer rayscope");
        for (const auto& [axis, value] : profile.at("strategy").items()) {
            choices.push_back(parse_choice(axis + "=" + value.get<std::string>()));
        }
    } catch (const std::exception& error) {
        log::warning(fmt::format("{}: the tuned profile is ignored, until `rayscope tune` replaces it: {}",
                                 file->string(), error.what()));
        choices.clear();
    }
    return choices;
}

void store_profile(const std::filesystem::path& file, const Device& device, std::span<const Choice> choices) {
    Json profile{{"version", profile_version}, {"device", json_of(device)}, {"strategy", Json::object()}};
    for (const auto& [axis, value] : choices) profile["strategy"][std::string(axis->name)] = axis->values[value];
    write_file_and_folders(file, text_of(profile));
}

}  // namespace rayscope

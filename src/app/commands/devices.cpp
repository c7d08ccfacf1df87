#include <fmt/ranges.h>

#include "app/command.hpp"
#include "app/output.hpp"
#include "core/error.hpp"

namespace rayscope {
namespace {

std::vector<std::string_view> abilities_of(const Device& device) {
    const std::pair<std::string_view, bool> all[] = {
        {"external-memory", device.has_extension("cl_khr_external_memory_opaque_fd")},
        {"gl-sharing", device.has_extension("cl_khr_gl_sharing")},
        {"copy", true},
        {"images", device.has_images},
        {"ptx", device.has_ptx()},
        {"sub-groups", device.has_sub_groups()}};
    std::vector<std::string_view> abilities;
    for (const auto& [name, has] : all) {
        if (has) abilities.push_back(name);
    }
    return abilities;
}

class DevicesCommand : public Command {
public:
    void declare(Arguments& arguments) override { output_.declare(arguments); }

    ExitStatus run() override {
        const auto [devices, obstacles] = survey_devices();
        const int preferred = devices.empty() ? -1 : select_device(devices, "").index;
        std::string text;
        Json list = Json::array();
        for (const Device& device : devices) {
            text += fmt::format(
                "{}: {}{}\n   {}, driver {}\n   {} compute units, {:.1f} GiB; supports {}\n", device.index, device.name,
                device.index == preferred ? " (default)" : "", device.platform, device.driver, device.compute_units,
                static_cast<double>(device.global_memory) / (1 << 30), fmt::join(abilities_of(device), ", "));
            Json entry = json_of(device);
            entry.update({{"default", device.index == preferred},
                          {"supports", abilities_of(device)},
                          {"extensions", device.extensions}});
            list.push_back(entry);
        }
        if (!obstacles.empty()) text += fmt::format("Not usable:\n   {}\n", fmt::join(obstacles, "\n   "));
        output_.write(text, {{"devices", list}, {"obstacles", obstacles}});
        if (devices.empty()) throw Error("no OpenCL device can be used");
        return ExitStatus::success;
    }

private:
    Output output_;
};

}  // namespace

std::unique_ptr<Command> devices_command() {
    return std::make_unique<DevicesCommand>();
}

}  // namespace rayscope

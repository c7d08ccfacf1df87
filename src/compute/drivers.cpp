#include "compute/drivers.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace rayscope {
namespace {

struct GpuMaker {
    uint32_t id;  ///< on the PCI bus, which OpenCL also reports
    std::string_view name, packages;
};

constexpr GpuMaker gpu_makers[] = {
    {0x10de, "NVIDIA", "nvidia-opencl-icd, from Debian's non-free"},
    {0x1002, "AMD", "mesa-opencl-icd, or AMD's ROCm"},
    {0x8086, "Intel", "intel-opencl-icd"},
};

/// Empty if there is no such folder.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::error_code ignored;
    return {std::filesystem::directory_iterator(folder, ignored), {}};
}

std::string first_line_of(const std::filesystem::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

}  // namespace

std::filesystem::path driver_folder() {
    const char* chosen = std::getenv("OCL_ICD_VENDORS");
    return chosen && *chosen ? chosen : "/etc/OpenCL/vendors";
}

std::vector<std::string> broken_drivers(const std::filesystem::path& folder) {
    std::vector<std::string> lines;
    for (const std::filesystem::path& file : entries_of(folder)) {
        // Never closed: the loader holds each that opens anyway.
        if (file.extension() != ".icd" || dlopen(first_line_of(file).c_str(), RTLD_LAZY)) continue;
        lines.push_back(
            fmt::format("the driver of {} does not load ({}): install it again, or put the folder of its "
                        "libraries in LD_LIBRARY_PATH",
                        file.string(), dlerror()));
    }
    return lines;
}

std::vector<std::string> missing_drivers(std::span<const Device> devices, const std::filesystem::path& bus) {
    const std::vector<std::filesystem::path> cards = entries_of(bus);
    std::vector<std::string> lines;
    for (const GpuMaker& maker : gpu_makers) {
        const auto is_its_card = [&](const std::filesystem::path& card) {
            constexpr std::string_view display_class = "0x03";
            return first_line_of(card / "class").starts_with(display_class) &&
                   first_line_of(card / "vendor") == fmt::format("{:#06x}", maker.id);
        };
        const auto is_its_device = [&](const Device& device) { return device.is_gpu && device.vendor_id == maker.id; };
        if (std::ranges::any_of(cards, is_its_card) && std::ranges::none_of(devices, is_its_device)) {
            lines.push_back(fmt::format("no OpenCL driver offers the {} GPU: install {}", maker.name, maker.packages));
        }
    }
    return lines;
}

}  // namespace rayscope

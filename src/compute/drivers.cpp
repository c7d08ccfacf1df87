#include "compute/drivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace rayscope {
namespace {

struct GpuMaker {
    uint32_t id;  ///< on the PCI bus, which OpenCL also reports
    std::string_view name, packages;
};

constexpr GpuMaker gpu_makers[] = {
    {0x10de, "NVIDIA", "nvidia-opencl-icd, from Debian's non-free"},
    {0x1002, "AMD", "AMD's ROCm, or mesa-opencl-icd 23.1 or later, which is newer than Debian 12's"},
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

NvidiaRegistration::NvidiaRegistration() {
    if (system::are_opencl_drivers_chosen()) return;
    std::vector<std::string> drivers;
    for (const std::filesystem::path& file : entries_of(system::opencl_driver_folder())) {
        if (file.extension() != ".icd") continue;
        if (drivers.emplace_back(first_line_of(file)).find("libnvidia-opencl") != std::string::npos) return;
    }
    if (system::try_loading_library(drivers.emplace_back("libnvidia-opencl.so.1"))) return;
    folder_ = system::make_temporary_folder("rayscope-drivers-");
    if (!folder_) return;
    for (size_t i = 0; i < drivers.size(); ++i)
        std::ofstream(*folder_ / fmt::format("{}.icd", i)) << drivers[i] << '\n';
    system::set_default_variable("OCL_ICD_VENDORS", *folder_);
}

NvidiaRegistration::~NvidiaRegistration() {
    if (!folder_) return;
    system::remove_variable("OCL_ICD_VENDORS");
    std::error_code ignored;
    remove_all(*folder_, ignored);
}

std::vector<std::string> broken_drivers(const std::filesystem::path& folder) {
    std::vector<std::string> lines;
    for (const std::filesystem::path& file : entries_of(folder)) {
        if (file.extension() != ".icd") continue;
        // A driver that loads stays loaded, which costs nothing, because the OpenCL loader keeps it too.
        const std::optional<std::string> failure = system::try_loading_library(first_line_of(file));
        if (!failure) continue;
        lines.push_back(
            fmt::format("the driver of {} does not load ({}): install it again, or put the folder of its "
                        "libraries in LD_LIBRARY_PATH",
                        file.string(), *failure));
    }
    return lines;
}

std::vector<std::string> missing_drivers(std::span<const Device> devices, const std::filesystem::path& bus) {
    const std::vector<uint32_t> card_vendors = system::graphics_card_vendors(bus);
    std::vector<std::string> lines;
    for (const GpuMaker& maker : gpu_makers) {
        const auto is_its_device = [&](const Device& device) { return device.is_gpu && device.vendor_id == maker.id; };
        if (std::ranges::count(card_vendors, maker.id) > 0 && std::ranges::none_of(devices, is_its_device)) {
            lines.push_back(fmt::format("no OpenCL driver offers the {} GPU: install {}", maker.name, maker.packages));
        }
    }
    return lines;
}

}  // namespace rayscope

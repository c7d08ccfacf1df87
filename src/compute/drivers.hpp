#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "compute/device.hpp"
#include "core/system.hpp"

/// Diagnoses and works around problems with the system's OpenCL drivers.
namespace rayscope {

/// Returns a line with the cause and the remedy for each driver that is registered in `folder` but cannot be loaded.
std::vector<std::string> broken_drivers(const std::filesystem::path& folder);

/// Many containers have NVIDIA's driver, but no `.icd` file that registers it. While this object exists, the loader is
/// then sent to a temporary folder that has one, beside copies of the others. The loader looks only once.
class NvidiaRegistration {
public:
    NvidiaRegistration();
    ~NvidiaRegistration();
    NvidiaRegistration(const NvidiaRegistration&) = delete;
    NvidiaRegistration& operator=(const NvidiaRegistration&) = delete;

private:
    std::optional<std::filesystem::path> folder_;
};

/// Returns such a line for each vendor that has a GPU on the bus, but none among `devices`.
std::vector<std::string> missing_drivers(std::span<const Device> devices,
                                         const std::filesystem::path& bus = system::pci_device_folder());

}  // namespace rayscope

#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rayscope {

using Uuid = std::array<uint8_t, 16>;

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

struct Device {
    cl_device_id id = nullptr;
    cl_platform_id platform_id = nullptr;
    int index = 0;  ///< in the result of list_devices
    std::string name;
    uint32_t vendor_id = 0;
    std::string platform;
    std::string version;
    std::string language;  ///< such as "OpenCL C 1.2"
    std::string driver;
    bool is_gpu = false;
    bool is_cpu = false;
    bool shares_host_memory = false;
    bool has_images = false;
    bool has_tensor_cores = false;       ///< that kernels can use, through the PTX instruction mma.m16n8k16
    bool has_fma = false;                ///< in hardware; otherwise the built-in function is emulated, and slow
    bool assumes_linear_images = false;  ///< when it imports another API's image by a file descriptor
    uint32_t compute_units = 0;
    uint32_t clock_mhz = 0;
    uint32_t float_lanes = 1;  ///< the number of floats in a native vector
    size_t max_group_size = 0;
    uint64_t global_memory = 0;
    uint64_t local_memory = 0;
    uint64_t max_allocation = 0;
    std::vector<std::string> extensions;
    std::vector<std::string> features;  ///< of OpenCL C 3.0

    /// These identify the device and its driver to Vulkan and OpenGL too. Shared memory needs the same `uuid`.
    std::optional<Uuid> uuid, driver_uuid;

    bool has_extension(std::string_view extension) const;

    bool is_pocl() const { return platform == pocl_platform; }
    bool is_mesa() const { return platform == "rusticl"; }

    /// Whether kernels may use inline PTX.
    bool has_ptx() const { return is_gpu && has_extension("cl_nv_compiler_options"); }
    bool has_sub_groups() const { return !sub_group_language().empty(); }

    /// The version of OpenCL C in which kernels can use sub-groups, such as "2.0". It is empty if there is none.
    std::string_view sub_group_language() const;
};

/// The usable devices of all platforms.
std::vector<Device> list_devices();

struct DeviceSurvey {
    std::vector<Device> devices;
    std::vector<std::string> obstacles;  ///< why each device, platform or driver is left out, and what to do
};

DeviceSurvey survey_devices();

/// `choice` is an index or part of a name, in upper or lower case. If it is empty, the best GPU is chosen, or else
/// the CPU.
Device select_device(std::span<const Device> devices, std::string_view choice);

}  // namespace rayscope

#include "compute/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <mutex>
#include <sstream>
#include <thread>
#include <tuple>

#include "compute/drivers.hpp"
#include "compute/opencl.hpp"
#include "core/error.hpp"

namespace rayscope {
namespace {

/// The answer to a query, which is zero or empty if the query fails. The bindings would leave it uninitialised.
template <cl_device_info Query>
auto answer_of(const cl::Device& device) {
    decltype(device.getInfo<Query>()) answer{};
    device.getInfo(Query, &answer);
    return answer;
}

/// The answer to a query that returns a list. It is empty if the device does not know the query.
template <class Item>
std::vector<Item> list_of(cl_device_id device, cl_device_info query) {
    size_t size = 0;
    if (clGetDeviceInfo(device, query, 0, nullptr, &size) != CL_SUCCESS) return {};
    std::vector<Item> items(size / sizeof(Item));
    if (clGetDeviceInfo(device, query, items.size() * sizeof(Item), items.data(), nullptr) != CL_SUCCESS) return {};
    return items;
}

// Our headers are set to OpenCL 1.2, which lacks these queries.
constexpr cl_device_info opencl_c_features = 0x106F, handle_types_of_linear_images = 0x2052;

std::vector<std::string> features_of(cl_device_id device) {
    struct NameVersion {
        cl_uint version;
        char name[64];
    };
    std::vector<std::string> names;
    std::ranges::transform(list_of<NameVersion>(device, opencl_c_features), std::back_inserter(names),
                           &NameVersion::name);
    return names;
}

std::optional<Uuid> uuid_of(cl_device_id device, cl_device_info query) {
    Uuid uuid{};
    if (clGetDeviceInfo(device, query, uuid.size(), uuid.data(), nullptr) != CL_SUCCESS) return std::nullopt;
    return uuid;
}

Device describe(const cl::Platform& platform, const cl::Device& source) {
    const auto type = answer_of<CL_DEVICE_TYPE>(source);
    std::istringstream extensions(answer_of<CL_DEVICE_EXTENSIONS>(source));
    Device device{.id = source(),
                  .platform_id = platform(),
                  .name = answer_of<CL_DEVICE_NAME>(source),
                  .vendor_id = answer_of<CL_DEVICE_VENDOR_ID>(source),
                  .platform = platform.getInfo<CL_PLATFORM_NAME>(),
                  .version = answer_of<CL_DEVICE_VERSION>(source),
                  .language = answer_of<CL_DEVICE_OPENCL_C_VERSION>(source),
                  .driver = answer_of<CL_DRIVER_VERSION>(source),
                  .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                  .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0,
                  .shares_host_memory = answer_of<CL_DEVICE_HOST_UNIFIED_MEMORY>(source) != 0,
                  .has_images = answer_of<CL_DEVICE_IMAGE_SUPPORT>(source) != 0,
                  .has_fma = (answer_of<CL_DEVICE_SINGLE_FP_CONFIG>(source) & CL_FP_FMA) != 0,
                  .compute_units = answer_of<CL_DEVICE_MAX_COMPUTE_UNITS>(source),
                  .clock_mhz = answer_of<CL_DEVICE_MAX_CLOCK_FREQUENCY>(source),
                  .float_lanes = answer_of<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(source),
                  .max_group_size = answer_of<CL_DEVICE_MAX_WORK_GROUP_SIZE>(source),
                  .global_memory = answer_of<CL_DEVICE_GLOBAL_MEM_SIZE>(source),
                  .local_memory = answer_of<CL_DEVICE_LOCAL_MEM_SIZE>(source),
                  .max_allocation = answer_of<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(source),
                  .extensions = {std::istream_iterator<std::string>(extensions), {}}};
    device.has_tensor_cores = device.has_ptx() && device.has_extension("cl_nv_device_attribute_query") &&
                              answer_of<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(source) >= 8;
    if (device.version >= "OpenCL 3") device.features = features_of(device.id);
    if (device.has_extension("cl_khr_device_uuid")) {
        device.uuid = uuid_of(device.id, CL_DEVICE_UUID_KHR);
        device.driver_uuid = uuid_of(device.id, CL_DRIVER_UUID_KHR);
    }
    device.assumes_linear_images = device.has_extension("cl_khr_external_memory") &&
                                   std::ranges::count(list_of<cl_uint>(device.id, handle_types_of_linear_images),
                                                      CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR) > 0;
    return device;
}

/// Says why the kernels cannot run on the device. It is empty if they can.
std::string obstacle_of(const cl::Device& source, const Device& device) {
    constexpr size_t smallest_group = 32;
    if (device.name.empty() || device.max_allocation == 0) return "it does not answer: install its driver again";
    if (!answer_of<CL_DEVICE_AVAILABLE>(source)) return "it is not available: see if another program holds it";
    if (!answer_of<CL_DEVICE_COMPILER_AVAILABLE>(source)) return "its driver has no compiler: install the full driver";
    if (device.language < "OpenCL C 1.2") {
        return fmt::format("it has {}, and the kernels need 1.2: install a newer driver", device.language);
    }
    if (device.max_group_size < smallest_group) {
        return fmt::format("its work-groups hold {} items, and the kernels need {}", device.max_group_size,
                           smallest_group);
    }
    return "";
}

std::string why_empty(const std::string& platform) {
    return fmt::format("the platform \"{}\" has no device: {}", platform,
                       platform == "rusticl" ? "set RUSTICL_ENABLE to iris, or with Mesa 23.1 or later to radeonsi"
                                             : "its hardware is absent, or the system's driver for it is not loaded");
}

/// PoCL aborts if it finds less than 128 MiB when it starts, or cannot start a thread for each core.
bool lacks_memory_to_start(const std::string& platform) {
    if (platform != pocl_platform || system::memory_limit_note().empty()) return false;
    static const bool lacks_memory =
        !system::can_allocate((128 + size_t{16} * std::thread::hardware_concurrency()) << 20);
    return lacks_memory;
}

DeviceSurvey survey_platforms() {
    // PoCL would compile each kernel again at its first launch, for that size of work-group. Our kernels gain nothing
    // from that, and it cannot be done in the background.
    system::set_default_variable("POCL_WORK_GROUP_SPECIALIZATION", "0");
    static std::once_flag loader_has_started;
    std::vector<cl::Platform> platforms;
    std::call_once(loader_has_started, [&] {
        const NvidiaRegistration registration;
        cl::Platform::get(&platforms);
    });
    if (platforms.empty()) cl::Platform::get(&platforms);
    DeviceSurvey survey;
    for (const cl::Platform& platform : platforms) {
        const std::string name = platform.getInfo<CL_PLATFORM_NAME>();
        if (lacks_memory_to_start(name)) {
            survey.obstacles.push_back(
                fmt::format("the platform \"{}\" has too little memory to start{}", name, system::memory_limit_note()));
            continue;
        }
        std::vector<cl::Device> found;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
        if (found.empty()) survey.obstacles.push_back(why_empty(name));
        for (const cl::Device& source : found) {
            Device device = describe(platform, source);
            device.index = static_cast<int>(survey.devices.size());
            if (const std::string obstacle = obstacle_of(source, device); !obstacle.empty()) {
                survey.obstacles.push_back(fmt::format("\"{}\" of {}: {}", device.name, device.platform, obstacle));
            } else {
                survey.devices.push_back(std::move(device));
            }
        }
    }
    return survey;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    return !std::ranges::search(text, part, {}, lower, lower).empty();
}

/// Each vendor has its own idea of a compute unit, so between vendors the larger memory decides.
const Device& best_of(std::span<const Device> devices) {
    const auto by_memory = [](const Device& device) {
        return std::tuple(device.is_gpu, !device.shares_host_memory, device.global_memory);
    };
    const uint32_t vendor = std::ranges::max_element(devices, {}, by_memory)->vendor_id;
    return *std::ranges::max_element(devices, {}, [&](const Device& device) {
        return std::tuple(device.is_gpu, !device.shares_host_memory, device.is_gpu && device.vendor_id == vendor,
                          device.compute_units * device.clock_mhz);
    });
}

}  // namespace

bool Device::has_extension(std::string_view extension) const {
    return std::ranges::find(extensions, extension) != extensions.end();
}

std::string_view Device::sub_group_language() const {
    if (has_extension("cl_intel_subgroups")) return "1.2";
    const bool has_khronos = has_extension("cl_khr_subgroups");
    // A device of version 3 names only its newest language before 3.0. Mesa has the feature without the extension.
    if (version >= "OpenCL 3")
        return has_khronos || std::ranges::count(features, "__opencl_c_subgroups") > 0 ? "3.0" : "";
    // ROCm has devices of version 1.2 whose language is 2.0.
    return has_khronos && language >= "OpenCL C 2" ? "2.0" : "";
}

std::vector<Device> list_devices() {
    return survey_platforms().devices;
}

DeviceSurvey survey_devices() {
    DeviceSurvey survey = survey_platforms();
    std::ranges::move(broken_drivers(system::opencl_driver_folder()), std::back_inserter(survey.obstacles));
    std::ranges::move(missing_drivers(survey.devices), std::back_inserter(survey.obstacles));
    if (survey.devices.empty()) survey.obstacles.emplace_back("the CPU: install pocl-opencl-icd");
    return survey;
}

Device select_device(std::span<const Device> devices, std::string_view choice) {
    if (devices.empty())
        throw Error("no OpenCL device can be used: `rayscope devices` says why, and what to install{}",
                    system::memory_limit_note());
    if (choice.empty()) return best_of(devices);

    int index = 0;
    const bool is_index = std::from_chars(choice.begin(), choice.end(), index).ptr == choice.end();
    std::vector<std::string> listed;
    for (const Device& device : devices) {
        if (is_index && device.index == index) return device;
        listed.push_back(fmt::format("{} ({})", device.index, device.name));
    }
    // A number of one or two digits is only ever an index, but "4090" may be part of a name.
    if (!is_index || choice.size() > 2) {
        for (const Device& device : devices) {
            const std::string kind = device.is_gpu ? "GPU" : device.is_cpu ? "CPU" : "";
            if (contains_ignoring_case(fmt::format("{} {} {}", device.name, device.platform, kind), choice)) {
                return device;
            }
        }
    }
    throw UsageError("no OpenCL device matches \"{}\"; there is {}", choice, fmt::join(listed, ", "));
}

}  // namespace rayscope

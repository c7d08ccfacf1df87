// Makes the device pass for one of the GPUs that we do not have. The layer refuses what that GPU's driver would refuse,
// and the real device runs the rest.

#include <algorithm>
#include <map>
#include <vector>

#include "layer.hpp"

namespace layer {
namespace {

struct Gpu {
    std::string platform, name, version, language;
    std::string extensions;
    std::string feature;    ///< of OpenCL C 3.0
    std::string standards;  ///< that -cl-std accepts
    std::string standards_with_sub_groups;
    cl_uint vendor_id, compute_units;
    cl_ulong memory, allocation, local_memory;
    size_t group_items, kernel_group_items;
    cl_bool is_integrated;
    bool has_fma;
};

constexpr cl_ulong gibibyte = 1 << 30;

const Gpu& gpu_called(const std::string& name) {
    static const std::map<std::string, Gpu> gpus{
        {"rx580",
         {"AMD Accelerated Parallel Processing", "gfx803", "OpenCL 1.2 ", "OpenCL C 2.0 ",
          "cl_khr_fp64 cl_khr_fp16 cl_amd_device_attribute_query cl_khr_subgroups", "", "1.2 2.0", "2.0", 0x1002, 36,
          8 * gibibyte, 6871947673, 65536, 256, 256, false, true}},
        // A driver may limit a kernel with many registers to a single wavefront.
        {"mesa",
         {"rusticl", "AMD Radeon RX Vega (radeonsi)", "OpenCL 3.0 ", "OpenCL C 1.2 ", "cl_khr_byte_addressable_store",
          "__opencl_c_subgroups", "1.2 3.0", "3.0", 0x1002, 56, 8 * gibibyte, 2 * gibibyte, 65536, 1024, 64, false,
          false}},
        {"intel",
         {"Intel(R) OpenCL HD Graphics", "Intel(R) UHD Graphics 620", "OpenCL 3.0 NEO ", "OpenCL C 1.2 ",
          "cl_khr_fp16 cl_intel_subgroups cl_khr_subgroups", "__opencl_c_subgroups", "1.2 2.0 3.0", "1.2 2.0 3.0",
          0x8086, 24, 6 * gibibyte, 3 * gibibyte, 65536, 256, 256, true, true}}};
    return gpus.at(name);
}

template <class Value>
std::string bytes_of(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

void report_as(const Gpu& gpu) {
    cl_name_version feature{};
    gpu.feature.copy(feature.name, sizeof feature.name - 1);
    const std::map<cl_device_info, std::string> answers{
        {CL_DEVICE_TYPE, bytes_of(cl_device_type{CL_DEVICE_TYPE_GPU})},
        {CL_DEVICE_NAME, gpu.name + '\0'},
        {CL_DEVICE_VERSION, gpu.version + '\0'},
        {CL_DEVICE_OPENCL_C_VERSION, gpu.language + '\0'},
        {CL_DEVICE_EXTENSIONS, gpu.extensions + '\0'},
        {CL_DEVICE_OPENCL_C_FEATURES, bytes_of(feature)},
        {CL_DEVICE_VENDOR_ID, bytes_of(gpu.vendor_id)},
        {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of(gpu.compute_units)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, bytes_of(cl_uint{1})},
        {CL_DEVICE_GLOBAL_MEM_SIZE, bytes_of(gpu.memory)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytes_of(gpu.allocation)},
        {CL_DEVICE_LOCAL_MEM_SIZE, bytes_of(gpu.local_memory)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of(gpu.group_items)},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, bytes_of(gpu.is_integrated)},
        {CL_DEVICE_SINGLE_FP_CONFIG, bytes_of(cl_device_fp_config{CL_FP_INF_NAN | (gpu.has_fma ? CL_FP_FMA : 0u)})}};
    wrap<&cl_icd_dispatch::clGetDeviceInfo>([=](auto next, auto device, auto name, auto... result) {
        const auto found = answers.find(name);
        return found == answers.end() ? next(device, name, result...)
                                      : answer(found->second.data(), found->second.size(), result...);
    });
    wrap<&cl_icd_dispatch::clGetPlatformInfo>([&gpu](auto next, auto platform, auto name, auto... result) {
        if (name == CL_PLATFORM_NAME) return answer(gpu.platform, result...);
        return name == CL_PLATFORM_VERSION ? answer(gpu.version, result...) : next(platform, name, result...);
    });
}

/// The real device gets OpenCL C 1.2, with sub-groups of one work-item if the imitated compiler would have any.
void compile_as(const Gpu& gpu) {
    wrap<&cl_icd_dispatch::clCreateProgramWithSource>(
        [](auto next, auto context, auto, const char** texts, auto, auto status) {
            const std::string text = std::string(R"(
            #ifdef LAYER_HAS_SUB_GROUPS
            #define get_sub_group_size() 1u
            #define get_sub_group_local_id() 0u
            #define sub_group_reduce_add(x) (x)
            #define sub_group_scan_exclusive_add(x) 0u
            #define sub_group_broadcast(x, lane) (x)
            #endif
        )") + texts[0];
            const char* start = text.c_str();
            return next(context, 1, &start, nullptr, status);
        });
    wrap<&cl_icd_dispatch::clBuildProgram>(
        [&gpu](auto next, auto program, auto count, auto devices, const char* given, auto... rest) {
            constexpr std::string_view flag = "-cl-std=CL";
            std::string options = given ? given : "", standard = "1.2";
            if (const size_t at = options.find(flag); at != options.npos) {
                standard = options.substr(at + flag.size(), standard.size());
                options.replace(at + flag.size(), standard.size(), "1.2");
            }
            if (gpu.standards.find(standard) == options.npos) return CL_INVALID_BUILD_OPTIONS;
            if (gpu.standards_with_sub_groups.find(standard) != options.npos) options += " -DLAYER_HAS_SUB_GROUPS";
            return next(program, count, devices, options.c_str(), rest...);
        });
}

void launch_as(const Gpu& gpu) {
    // A compiler has to fit a kernel into the size of work-group that the kernel requires.
    const auto largest_group = [&gpu, query = hooked.clGetKernelWorkGroupInfo](cl_kernel kernel) {
        size_t required[3]{};
        query(kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, nullptr);
        return std::clamp(required[0] * required[1] * required[2], gpu.kernel_group_items, gpu.group_items);
    };
    wrap<&cl_icd_dispatch::clGetKernelWorkGroupInfo>(
        [=](auto next, auto kernel, auto device, auto name, auto... result) {
            const size_t items = largest_group(kernel);
            return name == CL_KERNEL_WORK_GROUP_SIZE ? answer(&items, sizeof items, result...)
                                                     : next(kernel, device, name, result...);
        });
    wrap<&cl_icd_dispatch::clEnqueueNDRangeKernel>([=, &gpu](auto next, auto queue, auto kernel, cl_uint dimensions,
                                                             auto offset, auto global, const size_t* local,
                                                             auto... rest) {
        size_t items = 1;
        for (cl_uint i = 0; local && i < dimensions; ++i) items *= local[i];
        if (items > largest_group(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
        cl_ulong bytes = 0;
        hooked.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
        return bytes > gpu.local_memory ? CL_OUT_OF_RESOURCES
                                        : next(queue, kernel, dimensions, offset, global, local, rest...);
    });
}

}  // namespace

void imitate_gpu(const char* name) {
    const Gpu& gpu = gpu_called(name);
    report_as(gpu);
    compile_as(gpu);
    launch_as(gpu);
}

}  // namespace layer

// An OpenCL layer, which the loader puts between a program and its driver if OPENCL_LAYERS names it.
//
// LAYER_COUNTS=FILE      at exit, writes "function calls" on a line for each function that was called
// LAYER_CLOCK=FACTOR     multiplies the times of events

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>

namespace {

cl_icd_dispatch driver, hooked;

std::map<std::string, std::atomic<uint64_t>>& counts() {
    static auto* const all = new std::map<std::string, std::atomic<uint64_t>>;
    return *all;
}

void write_counts() {
    std::ofstream file(std::getenv("LAYER_COUNTS"));
    for (const auto& [name, count] : counts()) {
        if (count > 0) file << name << ' ' << count << '\n';
    }
}

/// The table also has placeholders, for the functions of other systems.
template <auto Entry, class Function>
void hook(const char* /*name*/, Function /*placeholder*/) {}

template <auto Entry, class Result, class... Args>
void hook(const char* name, Result (*function)(Args...)) {
    static auto* const count = &counts()[name];
    static auto* const next = function;
    hooked.*Entry = [](Args... args) {
        ++*count;
        return next(args...);
    };
}

void scale_clock(double factor) {
    static const double scale = factor;
    static auto* const next = hooked.clGetEventProfilingInfo;
    hooked.clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, size_t size, void* value,
                                        size_t* written) {
        const cl_int status = next(event, name, size, value, written);
        if (auto* time = static_cast<cl_ulong*>(value))
            *time = static_cast<cl_ulong>(scale * static_cast<double>(*time));
        return status;
    };
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* written) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
    if (value) std::memcpy(value, &version, sizeof version);
    if (written) *written = sizeof version;
    return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                              const cl_icd_dispatch** own) {
    std::memcpy(&driver, target, std::min(sizeof driver, entries * sizeof(void*)));
    hooked = driver;
#define HOOK(function) hook<&cl_icd_dispatch::function>(#function, driver.function);
#include <hooks.inc>
    if (std::getenv("LAYER_COUNTS")) std::atexit(write_counts);
    if (const char* factor = std::getenv("LAYER_CLOCK")) scale_clock(std::stod(factor));
    *own_entries = sizeof hooked / sizeof(void*);
    *own = &hooked;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

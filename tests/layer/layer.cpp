#include "layer.hpp"

#include <algorithm>
#include <cstdlib>

namespace layer {

cl_icd_dispatch hooked;

namespace {

/// Later features wrap earlier ones, so that the calls which the layer makes itself are neither failed nor counted.
constexpr std::pair<const char*, void (*)(const char*)> features[] = {
#if RAYSCOPE_VIEWER
    {"LAYER_GL", share_with_gl},
#endif
    {"LAYER_GPU", imitate_gpu},
    {"LAYER_CLOCK", scale_clock},
    {"LAYER_MEMORY", limit_memory},
    {"LAYER_VERSION", claim_version},
    {"LAYER_EMPTY_PLATFORM", add_empty_platform},
    {"LAYER_FAIL", fail_calls},
    {"LAYER_COUNTS", count_calls},
    {"LAYER_NO_BINARIES", withhold_binaries},
    {"LAYER_HOLD", hold_calls},
    {"LAYER_SERIAL", serialise_calls},
};

}  // namespace
}  // namespace layer

// The loader chooses these names.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void* value, size_t* written) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return layer::answer(&version, sizeof version, capacity, value, written);
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                              const cl_icd_dispatch** own) {
    std::memcpy(&layer::hooked, target, std::min(sizeof layer::hooked, entries * sizeof(void*)));
    for (const auto& [variable, enable] : layer::features) {
        if (const char* setting = std::getenv(variable)) enable(setting);
    }
    *own_entries = sizeof layer::hooked / sizeof(void*);
    *own = &layer::hooked;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

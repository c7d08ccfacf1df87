#pragma once

#include <cstdlib>

#include "compute/context.hpp"

namespace rayscope::test {

/// On the best device, or the one that the environment variable RAYSCOPE_TEST_DEVICE names.
inline const Context& test_context() {
    const char* choice = std::getenv("RAYSCOPE_TEST_DEVICE");
    // Never released: drivers are gone by the time that statics are destroyed.
    static const Context* context = new Context(select_device(list_devices(), choice ? choice : ""));
    return *context;
}

/// The test device, described as a GPU. On a CPU that selects the wavefront, compressed nodes, several nodes in each
/// step, a stack without distances, and work-groups whose items work together.
inline const Context& gpu_form_context() {
    static const Context* context = [] {
        Device device = test_context().device();
        // This keeps the waves small.
        if (device.is_cpu) device.global_memory = std::min<uint64_t>(device.global_memory, 1 << 28);
        device.is_cpu = false;
        return new Context(device);
    }();
    return *context;
}

}  // namespace rayscope::test

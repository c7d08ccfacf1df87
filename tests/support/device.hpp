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

}  // namespace rayscope::test

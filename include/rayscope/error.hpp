#pragma once

#include <stdexcept>

#define RAYSCOPE_API __attribute__((visibility("default")))

namespace rayscope::api {

/// Bad input or a failed run. The message names the file or the argument, and the cause.
class RAYSCOPE_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Ends work whose caller has cancelled it. It is no Error, because code that reports errors must let it pass.
struct RAYSCOPE_API Cancelled : std::exception {
    const char* what() const noexcept override { return "the work was cancelled"; }
};

}  // namespace rayscope::api

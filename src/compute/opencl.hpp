#pragma once

// OpenCL-CLHPP with every call traced. It is slow to compile, so only this module's sources include it.

#include <CL/opencl.h>

#include <string_view>

#include "compute/api_calls.hpp"

namespace rayscope {

template <class Name, auto Function>
struct Traced;

template <class Name, class Result, class... Args, Result (*Function)(Args...)>
struct Traced<Name, Function> {
    static Result call(Args... args) {
        const ApiCall record(Name::text);
        return Function(args...);
    }
};

/// Throws an Error that says what failed, unless `status` is CL_SUCCESS.
void check(cl_int status, std::string_view action);

}  // namespace rayscope

#define RAYSCOPE_TRACE(function)                            \
    struct NameOf_##function {                              \
        static constexpr std::string_view text = #function; \
    };                                                      \
    inline constexpr auto& traced_##function = rayscope::Traced<NameOf_##function, &(function)>::call;
#include <traced_functions.inc>

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

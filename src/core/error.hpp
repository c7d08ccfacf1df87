#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace rayscope {

/// Bad input or a failed run. The message is for the user: it names the file and the cause.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A request that makes no sense whatever the files hold.
class UsageError : public Error {
public:
    using Error::Error;
};

}  // namespace rayscope

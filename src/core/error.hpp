#pragma once

#include <fmt/core.h>

#include <utility>

#include "rayscope/error.hpp"

namespace rayscope {

/// Bad input or a failed run. The message is for the user: it names the file and the cause.
class Error : public api::Error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : api::Error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// An error in the command line rather than in a file: the command makes no sense, or it chooses something that does
/// not exist.
class UsageError : public Error {
public:
    using Error::Error;
};

}  // namespace rayscope

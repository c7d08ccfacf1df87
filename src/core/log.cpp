#include "core/log.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace rayscope::log {

void raw(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void note(std::string_view message) {
    raw(fmt::format("rayscope: {}\n", message));
}

void warning(std::string_view message) {
    note(fmt::format("warning: {}", message));
}

void error(std::string_view message) {
    note(fmt::format("error: {}", message));
}

}  // namespace rayscope::log

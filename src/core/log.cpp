#include "core/log.hpp"

#include <fmt/core.h>

namespace rayscope::log {

void note(std::string_view message) {
    fmt::print(stderr, "rayscope: {}\n", message);
}

void warning(std::string_view message) {
    fmt::print(stderr, "rayscope: warning: {}\n", message);
}

void error(std::string_view message) {
    fmt::print(stderr, "rayscope: error: {}\n", message);
}

}  // namespace rayscope::log

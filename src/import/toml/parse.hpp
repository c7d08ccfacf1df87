#pragma once

#include <toml++/toml.h>

namespace rayscope::import {

/// Throws a LineError for what is not TOML, or is nested too deeply.
toml::table parse_toml(std::string_view text);

/// Where the first of `marks` is from `start` on, outside strings.
size_t find_unquoted(std::string_view text, std::string_view marks, size_t start = 0);

}  // namespace rayscope::import

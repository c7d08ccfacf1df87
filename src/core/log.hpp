#pragma once

#include <string_view>

/// Messages for the user, one a line on standard error.
namespace rayscope::log {

/// A failure is ignored, so that a closed terminal or pipe costs no work.
void raw(std::string_view text);

void note(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace rayscope::log

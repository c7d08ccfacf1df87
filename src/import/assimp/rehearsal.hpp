#pragma once

#include <functional>

namespace rayscope::import {

/// Runs `task` in a child process, and returns whether it ended within `seconds` and without a crash. Its exceptions
/// are ignored. If no child can be started, the answer is yes.
bool survives_rehearsal(const std::function<void()>& task, unsigned seconds);

}  // namespace rayscope::import

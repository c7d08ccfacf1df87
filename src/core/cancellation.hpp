#pragma once

#include <atomic>

#include "rayscope/error.hpp"

/// Lets another thread stop slow work, such as loading a scene. The work calls `stop_if_cancelled` now and then, and
/// the functions of parallel.hpp do so before each task.
namespace rayscope {

using api::Cancelled;

/// While this object exists, the work of its thread is cancelled once `*flag` is set. Null stands for never.
class CancellationScope {
public:
    explicit CancellationScope(const std::atomic<bool>* flag);
    ~CancellationScope();
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;

    /// The flag of this thread, for handing to a thread that helps it.
    static const std::atomic<bool>* current();

private:
    const std::atomic<bool>* outer_;
};

/// Throws Cancelled if this thread's work has been cancelled.
void stop_if_cancelled();

}  // namespace rayscope

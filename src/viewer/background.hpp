#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <string>

#include "core/system.hpp"

/// The window's thread must never wait for long, so everything slow runs on other threads.
namespace rayscope::viewer {

/// Runs `work` on a new thread with a lower priority than the window's. Threads that it starts inherit that priority,
/// including those of an OpenCL driver for the CPU.
template <class Work>
auto in_background(Work work) {
    return std::async(std::launch::async, [task = std::move(work)] {
        system::lower_thread_priority();
        return task();
    });
}

template <class Future>
bool is_ready(const Future& future, std::chrono::milliseconds timeout = {}) {
    return future.wait_for(timeout) == std::future_status::ready;
}

template <class Future>
bool has_ended(const Future& future) {
    return !future.valid() || is_ready(future);
}

/// What a running task and the window's thread tell each other.
struct TaskStatus {
    std::atomic<const char*> phase = "";  ///< set by the task, and shown to the user after its description
    std::atomic<bool> is_cancelled = false;
};

/// Slow work that the user can see and cancel.
///
/// A task has two halves. Its work runs on a thread of its own, and must not touch anything that the window's thread
/// changes. The work returns a completion, which `finish_next` later runs on the window's thread to apply the result.
/// A cancelled task stops at its next call of stop_if_cancelled, and its completion is dropped. A driver cannot be
/// stopped in the middle of a program, and a save always runs to its end.
class BackgroundTasks {
public:
    enum class Kind { load, rebuild, save, environment, kernels, restructure };
    using Completion = std::function<void()>;
    using Work = std::function<Completion(TaskStatus&)>;
    using FailureHandler = std::function<void(const std::exception&)>;

    /// Cancels the tasks, and waits for their threads.
    ~BackgroundTasks();

    /// Cancels the running task of the same kind. If the work or its completion throws, `on_failure` is called on the
    /// window's thread, within the catch block.
    void start(Kind kind, std::string description, Work work, FailureHandler on_failure);

    void cancel(Kind kind);

    /// Cancels every task but a save, which the user cannot cancel.
    void cancel_all();
    bool can_cancel() const;

    /// Completes one task whose work has ended. Returns false if there is none.
    bool finish_next();

    /// A cancelled task does not count as running, but the list is empty only once its thread has ended too.
    bool is_running(Kind kind) const;
    bool is_empty() const { return tasks_.empty(); }

    /// Describes the newest running task for the user. Returns an empty string if none is running.
    std::string activity() const;

private:
    struct Task {
        Kind kind = Kind::load;
        std::string description;
        FailureHandler on_failure;
        TaskStatus status;
        std::future<Completion> completion;
    };

    std::list<Task> tasks_;
};

}  // namespace rayscope::viewer

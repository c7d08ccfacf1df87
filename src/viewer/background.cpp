#include "viewer/background.hpp"

#include <algorithm>

#include "core/cancellation.hpp"

namespace rayscope::viewer {

BackgroundTasks::~BackgroundTasks() {
    cancel_all();
}

void BackgroundTasks::start(Kind kind, std::string description, Work work, FailureHandler on_failure) {
    cancel(kind);
    Task& task = tasks_.emplace_back();
    task.kind = kind;
    task.description = std::move(description);
    task.on_failure = std::move(on_failure);
    task.completion = in_background([run = std::move(work), &task] {
        const CancellationScope scope(task.kind == Kind::save ? nullptr : &task.status.is_cancelled);
        return run(task.status);
    });
}

void BackgroundTasks::cancel(Kind kind) {
    for (Task& task : tasks_) {
        if (task.kind == kind) task.status.is_cancelled = true;
    }
}

void BackgroundTasks::cancel_all() {
    for (Task& task : tasks_) task.status.is_cancelled = task.kind != Kind::save;
}

bool BackgroundTasks::can_cancel() const {
    return std::ranges::any_of(tasks_, [](const Task& t) { return t.kind != Kind::save && !t.status.is_cancelled; });
}

bool BackgroundTasks::finish_next() {
    const auto ended = std::ranges::find_if(tasks_, [](const Task& task) { return is_ready(task.completion); });
    if (ended == tasks_.end()) return false;
    // The task leaves the list first, because its completion may start other tasks or ask which are running.
    std::future<Completion> completion = std::move(ended->completion);
    const FailureHandler on_failure = std::move(ended->on_failure);
    const bool is_cancelled = ended->status.is_cancelled;
    tasks_.erase(ended);
    try {
        if (!is_cancelled) completion.get()();
    } catch (const std::exception& error) {
        on_failure(error);
    }
    return true;
}

bool BackgroundTasks::is_running(Kind kind) const {
    return std::ranges::any_of(tasks_, [&](const Task& t) { return t.kind == kind && !t.status.is_cancelled; });
}

std::string BackgroundTasks::activity() const {
    std::string newest;
    for (const Task& task : tasks_) {
        if (!task.status.is_cancelled) newest = task.description + task.status.phase.load();
    }
    return newest;
}

}  // namespace rayscope::viewer

#include "core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "core/cancellation.hpp"
#include "core/math.hpp"

namespace rayscope {
namespace {

/// By default, a task that throws makes the loops inside its siblings return with their work half done.
constexpr auto isolated = tbb::task_group_context::isolated;

/// Lets the task run on any thread, and still be cancelled with the work of the calling one.
template <class Task>
auto cancellable(const Task& task) {
    return [&task, flag = CancellationScope::current()](auto... arguments) {
        const CancellationScope scope(flag);
        stop_if_cancelled();
        task(arguments...);
    };
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
    if (count == 1) return cancellable(task)(0);
    tbb::task_group_context context(isolated);
    tbb::parallel_for(size_t{0}, count, cancellable(task), context);
}

void parallel_chunks(size_t count, size_t chunk, const std::function<void(size_t, size_t)>& task) {
    parallel_for(divide_up(count, chunk), [&](size_t i) { task(i * chunk, std::min(count, (i + 1) * chunk)); });
}

void parallel_for_first_error(size_t count, const std::function<void(size_t)>& task) {
    std::vector<std::exception_ptr> failures(count);
    parallel_for(count, [&](size_t i) {
        try {
            task(i);
        } catch (...) {
            failures[i] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second) {
    tbb::task_group_context context(isolated);
    tbb::parallel_invoke(cancellable(first), cancellable(second), context);
}

std::future<void> on_own_thread(std::function<void()> task) {
    return std::async(std::launch::async, [work = std::move(task), flag = CancellationScope::current()] {
        const CancellationScope scope(flag);
        work();
    });
}

}  // namespace rayscope

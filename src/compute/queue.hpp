#pragma once

#include <array>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "compute/context.hpp"
#include "compute/program.hpp"
#include "compute/timing.hpp"

namespace rayscope {

/// Commands that were sent to the device together, with their events.
class Submission {
public:
    Submission();
    Submission(Submission&&) noexcept;
    Submission& operator=(Submission&&) noexcept;
    ~Submission();

    /// Never blocks. Throws if a command failed.
    bool is_complete() const;
    void wait() const;

    /// The submission must be complete.
    std::vector<CommandTimes> times() const;

private:
    friend class Queue;
    struct Command;

    void count_compiling() const;

    std::vector<Command> commands_;
    bool has_times_ = true;
    mutable std::shared_ptr<CompileClock> clock_;  ///< set while it has first launches that it has not counted
};

/// The work-items of a launch. `items` is rounded up to whole groups.
struct Range {
    std::array<size_t, 3> items{1, 1, 1};
    std::array<size_t, 3> group{1, 1, 1};
    std::array<size_t, 3> offset{};
    uint32_t dimensions = 3;

    enum class Groups {
        exact,
        at_most,  ///< they are halved until the kernel allows them, so it must not depend on their size
        any,      ///< the driver chooses
    } groups = Groups::exact;

    bool operator==(const Range&) const = default;
};

/// A rectangle in a buffer of rows. `x`, `width` and `row_bytes` are in bytes.
struct Rectangle {
    size_t x = 0, y = 0, width = 0, height = 0;
    size_t row_bytes = 0;
};

/// An in-order queue on which every command has a label and an event. A label must outlive the queue, as a literal
/// does. Commands do not block, so host memory stays in use until the command's submission is complete.
class Queue {
public:
    enum class Blocks { no, yes };

    enum class Profiles { no, yes };

    explicit Queue(const Context& context, Profiles profiles = Profiles::yes);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    const Context& context() const { return context_; }

    /// Without profiling, commands get no events and submissions have no times. A change of this setting waits for the
    /// queue.
    void set_profiling(bool is_on);

    void launch(std::string_view label, const Kernel& kernel, const Range& range);
    void launch(std::string_view label, const Kernel& kernel, size_t items, size_t group_size) {
        launch(label, kernel, {{items, 1, 1}, {group_size, 1, 1}});
    }

    void write(std::string_view label, const Memory& buffer, std::span<const std::byte> bytes,
               Blocks blocks = Blocks::no, size_t offset = 0);
    void read(std::string_view label, const Memory& buffer, std::span<std::byte> bytes, size_t offset = 0);

    /// This one blocks, so that `rows` can be freed safely even if a later call throws.
    void read(std::string_view label, const Memory& buffer, const Rectangle& part, void* rows);

    /// Copies all of `from`, which has the size of `part`, into that part of `to`.
    void copy(std::string_view label, const Memory& from, const Memory& to, const Rectangle& part);

    /// Copies a range of `from` to `to`, where it lies further on by `shift`.
    void copy(std::string_view label, const Memory& from, const Memory& to, size_t offset, size_t bytes,
              size_t shift = 0);
    void clear(std::string_view label, const Memory& buffer);

    /// Returns a new buffer with the first `bytes` of `buffer`, as they are between two of this queue's commands. It
    /// waits for the copy. Unlike the other functions, any thread may call this one.
    Memory snapshot(std::string_view purpose, const Memory& buffer, size_t bytes) const;

    void write_image(std::string_view label, const Memory& image, int width, int height, const std::byte* pixels);
    void read_image(std::string_view label, const Memory& image, int width, int height, std::byte* pixels);
    void copy_to_image(std::string_view label, const Memory& buffer, const Memory& image, int width, int height);
    void acquire(const Memory& image);
    void release(const Memory& image);

    /// Sends the commands that were enqueued since the last call to the device.
    Submission submit();

    /// Submits and waits.
    Submission finish();

    /// Waits for the commands so far, and leaves them in the submission that is being enqueued.
    void wait();

private:
    template <class Enqueue>
    void enqueue(std::string_view label, Enqueue call);
    bool is_first_launch(const Kernel& kernel, const Range& range);
    void hand_over(std::string_view label, const Memory& image, bool acquiring);

    Context context_;
    std::unique_ptr<cl::CommandQueue> queue_, other_queue_;
    bool profiles_;
    Submission pending_;
    std::set<std::array<size_t, 6>> launched_shapes_;
    void* acquire_external_ = nullptr;
    void* release_external_ = nullptr;
};

/// The loop that keeps a device busy, in which the host enqueues one submission while the device works on those before
/// it.
///
/// `try_submit` is given the number of submissions in flight. It either submits another and returns true, or returns
/// false because enough are in flight or none is left. After a false, `collect` waits for the oldest submission. The
/// loop ends when nothing is submitted and nothing is in flight.
void run_pipelined(const std::function<bool(size_t in_flight)>& try_submit, const std::function<void()>& collect);

}  // namespace rayscope

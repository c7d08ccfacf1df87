#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/context.hpp"
#include "compute/program.hpp"
#include "compute/timing.hpp"

namespace rayscope {

/// Commands that were sent to the device together, with their events.
class Batch {
public:
    Batch();
    Batch(Batch&&) noexcept;
    Batch& operator=(Batch&&) noexcept;
    ~Batch();

    /// Never blocks. Throws if a command failed.
    bool is_complete() const;
    void wait() const;

    /// Of a complete batch.
    std::vector<CommandTimes> times() const;

private:
    friend class Queue;
    struct Command;
    std::vector<Command> commands_;
};

/// An in-order queue on which every command has a label and an event. Labels must outlive it, as literals do.
/// No command blocks, so host memory stays in use until the command's batch is complete.
class Queue {
public:
    explicit Queue(const Context& context);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    /// Rounds `items` up to whole groups.
    void launch(std::string_view label, const Kernel& kernel, size_t items, size_t group_size);

    void write(std::string_view label, const Memory& buffer, std::span<const std::byte> bytes);
    void read(std::string_view label, const Memory& buffer, std::span<std::byte> bytes);
    void clear(std::string_view label, const Memory& buffer);

    void write_image(std::string_view label, const Memory& image, int width, int height, const std::byte* pixels);
    void acquire(const Memory& image);
    void release(const Memory& image);

    /// Sends off the commands since the last call.
    Batch submit();

    /// Submits and waits.
    Batch finish();

private:
    template <class Enqueue>
    void enqueue(std::string_view label, Enqueue call);
    void hand_over(std::string_view label, const Memory& image, bool acquiring);

    std::unique_ptr<cl::CommandQueue> queue_;
    Batch pending_;
    void* acquire_external_ = nullptr;
    void* release_external_ = nullptr;
};

}  // namespace rayscope

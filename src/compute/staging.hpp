#pragma once

#include "compute/queue.hpp"

namespace rayscope {

/// A ring of pinned host memory for the transfers of the frames in flight. A transfer uses its host memory until it
/// completes, so each frame has memory of its own. Nothing blocks, and the caller's memory is free again at once.
class Staging {
public:
    /// At most `frames` may be in flight on `queue`, besides the one that is being enqueued. This object must outlive
    /// their commands.
    Staging(const Context& context, Queue& queue, size_t frames);

    void write(std::string_view label, const Memory& buffer, size_t offset, std::span<const std::byte> bytes,
               Queue::Blocks blocks = Queue::Blocks::no);

    /// Writes to the start of `buffer`, after replacing it by a larger one if that is needed. `purpose` names the new
    /// buffer in messages.
    void write_growing(std::string_view label, std::string_view purpose, Memory& buffer,
                       std::span<const std::byte> bytes);

    /// Enqueues a read of the records at the start of `buffer`. The result is valid once the frame has completed, and
    /// until the ring comes round to the frame's memory again.
    template <class Record>
    const Record* read(std::string_view label, const Memory& buffer, size_t count = 1) {
        const std::span<std::byte> bytes = allocate(count * sizeof(Record));
        queue_.read(label, buffer, bytes);
        return reinterpret_cast<const Record*>(bytes.data());
    }

    void end_frame();

private:
    /// One allocation, of which each frame of the ring has an equal part.
    struct Block {
        PinnedMemory memory;
        size_t used = 0;  ///< of the current frame's part
    };

    std::span<std::byte> allocate(size_t bytes);

    const Context& context_;
    Queue& queue_;
    size_t ring_size_;
    size_t current_ = 0;
    std::vector<Block> blocks_;
};

}  // namespace rayscope

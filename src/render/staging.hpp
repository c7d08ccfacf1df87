#pragma once

#include "compute/queue.hpp"

namespace rayscope {

/// Writes to the device from pinned copies, so that the caller's memory is free at once and nothing blocks.
class Staging {
public:
    /// It must outlive the commands on `queue`, where at most `frames` are in flight beside the one being made.
    Staging(const Context& context, Queue& queue, size_t frames);

    void write(std::string_view label, const Memory& buffer, size_t offset, std::span<const std::byte> bytes);
    void end_frame();

private:
    struct Block {
        PinnedMemory memory;
        size_t used = 0;
    };

    const Context& context_;
    Queue& queue_;
    std::vector<std::vector<Block>> frames_;  ///< the current one first
};

}  // namespace rayscope

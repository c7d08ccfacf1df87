#include "compute/staging.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/math.hpp"

namespace rayscope {

Staging::Staging(const Context& context, Queue& queue, size_t frames)
    : context_(context), queue_(queue), ring_size_(frames + 1) {}

std::span<std::byte> Staging::allocate(size_t bytes) {
    constexpr size_t alignment = 64, smallest_part = 1 << 16;
    const size_t padded = divide_up(bytes, alignment) * alignment;
    const auto part_size = [&](const Block& block) { return block.memory.bytes / ring_size_; };
    auto block = std::ranges::find_if(blocks_, [&](const Block& b) { return part_size(b) - b.used >= padded; });
    if (block == blocks_.end()) {
        // Every frame of the ring gets the new memory now, so that only the first frame of a steady run allocates. The
        // parts grow, so that many small transfers need few blocks.
        const size_t part = std::bit_ceil(std::max(padded, blocks_.empty() ? smallest_part : 16 * smallest_part));
        block = blocks_.insert(block, {context_.create_pinned("the frames' transfers", ring_size_ * part)});
    }
    const size_t start = current_ * part_size(*block) + block->used;
    block->used += padded;
    return block->memory.as<std::byte>().subspan(start, bytes);
}

void Staging::write(std::string_view label, const Memory& buffer, size_t offset, std::span<const std::byte> bytes,
                    Queue::Blocks blocks) {
    if (bytes.empty()) return;
    const std::span<std::byte> copy = allocate(bytes.size());
    std::memcpy(copy.data(), bytes.data(), bytes.size());
    queue_.write(label, buffer, copy, blocks, offset);
}

void Staging::write_growing(std::string_view label, std::string_view purpose, Memory& buffer,
                            std::span<const std::byte> bytes) {
    if (bytes.size() > buffer.bytes) buffer = context_.create_buffer(purpose, bytes.size());
    write(label, buffer, 0, bytes);
}

void Staging::end_frame() {
    current_ = (current_ + 1) % ring_size_;
    for (Block& block : blocks_) block.used = 0;
}

}  // namespace rayscope

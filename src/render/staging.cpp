#include "render/staging.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace rayscope {

Staging::Staging(const Context& context, Queue& queue, size_t frames)
    : context_(context), queue_(queue), frames_(frames + 1) {}

void Staging::write(std::string_view label, const Memory& buffer, size_t offset, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    const auto has_room = [&](const Block& block) { return block.memory.bytes - block.used >= bytes.size(); };
    if (std::ranges::none_of(frames_[0], has_room)) {
        // All frames get it now, so that the first of a steady run is the last to create anything.
        const size_t size = std::bit_ceil(std::max<size_t>(bytes.size(), 1 << 20));
        for (auto& blocks : frames_) blocks.push_back({context_.create_pinned("the scene's changes", size)});
    }
    Block& block = *std::ranges::find_if(frames_[0], has_room);
    const std::span<std::byte> copy = block.memory.as<std::byte>().subspan(block.used, bytes.size());
    std::memcpy(copy.data(), bytes.data(), bytes.size());
    block.used += bytes.size();
    queue_.write(label, buffer, copy, Queue::Blocks::no, offset);
}

void Staging::end_frame() {
    std::ranges::rotate(frames_, frames_.begin() + 1);
    for (Block& block : frames_[0]) block.used = 0;
}

}  // namespace rayscope

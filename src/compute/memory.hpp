#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace cl {
class Memory;
}

namespace rayscope {

/// Who else uses an image, and so how it is acquired and released.
enum class Sharing { none, gl, external };

/// A buffer or an image on the device. Copies refer to the same memory.
struct Memory {
    std::shared_ptr<const cl::Memory> object;
    size_t bytes = 0;
    Sharing sharing = Sharing::none;
};

/// Page-locked host memory. Transfers to and from any other kind may block, whatever they are asked to do.
struct PinnedMemory {
    std::shared_ptr<std::byte> data;
    size_t bytes = 0;

    template <class T>
    std::span<T> as() const {
        return {reinterpret_cast<T*>(data.get()), bytes / sizeof(T)};
    }
};

}  // namespace rayscope

#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "compute/context.hpp"

/// Shares memory with CUDA, so that results reach PyTorch and its like without leaving the card. CUDA's driver is
/// loaded at run time, and each function throws an Error if it is missing.
namespace rayscope::cuda {

/// Memory that both OpenCL and CUDA can use.
struct SharedMemory {
    Memory buffer;
    void* address = nullptr;  ///< in CUDA's primary context
};

/// Sharing memory takes milliseconds, so this pool hands out again what its users have dropped. Any thread may use it.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    explicit MemoryPool(Context context);

    /// CUDA's number for the context's device.
    int device() const { return device_; }

    /// Returns one block for each size, and frees the dropped blocks that it has no use for. The blocks may outlive the
    /// pool.
    std::vector<std::shared_ptr<SharedMemory>> obtain(std::span<const size_t> sizes);

private:
    class Block;

    Context context_;
    int device_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<Block>> dropped_;
};

/// Waits for CUDA's work on the device that has this address, and copies from there.
void copy_to_host(const void* address, std::span<std::byte> bytes);

}  // namespace rayscope::cuda

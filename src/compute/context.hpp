#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/device.hpp"
#include "compute/memory.hpp"

namespace cl {
class Context;
class CommandQueue;
}  // namespace cl

namespace rayscope {

/// One OpenCL context on one device. Copies refer to the same context, and any thread may use it.
class Context {
public:
    /// `properties` are further keys and values, such as those that name an OpenGL context to share with.
    explicit Context(Device device, std::span<const cl_context_properties> properties = {});

    const Device& device() const { return device_; }
    const cl::Context& handle() const { return *context_; }

    /// Throws an Error that says what is needed and what there is, unless `bytes` fit beside this context's buffers.
    void check_room(std::string_view purpose, uint64_t bytes) const;

    /// `purpose` is for messages. No buffer is empty, since OpenCL forbids that.
    Memory create_buffer(std::string_view purpose, size_t bytes) const;

    template <class Items>
    Memory create_buffer_from(std::string_view purpose, const Items& items) const {
        return create_filled(purpose, std::as_bytes(std::span(items)));
    }

    PinnedMemory create_pinned(std::string_view purpose, size_t bytes) const;

private:
    Memory create_filled(std::string_view purpose, std::span<const std::byte> contents) const;

    Device device_;
    std::shared_ptr<const cl::Context> context_;
    std::shared_ptr<const cl::CommandQueue> setup_queue_;
    std::shared_ptr<std::atomic<uint64_t>> bytes_in_use_ = std::make_shared<std::atomic<uint64_t>>();
};

}  // namespace rayscope

#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/compile_clock.hpp"
#include "compute/device.hpp"

namespace cl {
class CommandQueue;
class Context;
class Memory;
}  // namespace cl

namespace rayscope {

class SharedPrograms;

/// Which other API uses an image. That decides how the image is acquired and released.
enum class Sharing { none, gl, external };

/// A buffer or an image on the device. Copies refer to the same memory.
struct Memory {
    std::shared_ptr<const cl::Memory> object;
    size_t bytes = 0;
    Sharing sharing = Sharing::none;
};

/// Page-locked host memory. A transfer to or from any other kind may block, even if it is asked not to.
struct PinnedMemory {
    std::shared_ptr<std::byte> data;
    size_t bytes = 0;

    template <class T>
    std::span<T> as() const {
        return {reinterpret_cast<T*>(data.get()), bytes / sizeof(T)};
    }
};

/// One OpenCL context on one device. Copies refer to the same context, and any thread may use it.
class Context {
public:
    /// `properties` are further keys and values, such as those that name an OpenGL context to share with.
    explicit Context(Device device, std::span<const cl_context_properties> properties = {});

    const Device& device() const { return device_; }
    const cl::Context& handle() const { return *context_; }

    /// The time that the driver has spent on compiling kernels for this context.
    const std::shared_ptr<CompileClock>& compile_clock() const { return compile_clock_; }

    /// The programs that are in use on this context.
    SharedPrograms& programs() const { return *programs_; }

    /// Throws an Error with the figures unless the device has room for `bytes` besides this context's buffers.
    void check_room(std::string_view purpose, uint64_t bytes) const;

    /// `purpose` names the buffer in messages. OpenCL forbids empty buffers, so a size of 0 gives a small one.
    Memory create_buffer(std::string_view purpose, size_t bytes) const;

    template <class Items>
    Memory create_buffer_from(std::string_view purpose, const Items& items) const {
        return create_filled(purpose, std::as_bytes(std::span(items)));
    }

    /// Fills a part of a new buffer, and waits until the device has it.
    void write(std::string_view purpose, const Memory& buffer, size_t offset,
               std::span<const std::byte> contents) const;

    Memory create_image(std::string_view purpose, cl_image_format format, int width, int height) const;

    PinnedMemory create_pinned(std::string_view purpose, size_t bytes) const;

private:
    Memory create_filled(std::string_view purpose, std::span<const std::byte> contents) const;

    Device device_;
    std::shared_ptr<const cl::Context> context_;
    std::shared_ptr<const cl::CommandQueue> setup_queue_;
    std::shared_ptr<std::atomic<uint64_t>> bytes_in_use_ = std::make_shared<std::atomic<uint64_t>>();
    std::shared_ptr<SharedPrograms> programs_;
    std::shared_ptr<CompileClock> compile_clock_ = std::make_shared<CompileClock>();
};

// These import RGBA8 images that another API also uses. Each use must lie between Queue::acquire and Queue::release.

/// The context must have been created to share with the current OpenGL context.
Memory import_gl_texture(const Context& context, unsigned texture);

/// Imports a Vulkan image with the tiling that the device assumes. It takes over the file descriptor, even if it fails.
Memory import_external_image(const Context& context, int file_descriptor, int width, int height);

/// Likewise imports the memory of another API as a buffer.
Memory import_external_buffer(const Context& context, int file_descriptor, size_t bytes);

}  // namespace rayscope

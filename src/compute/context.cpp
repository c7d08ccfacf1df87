#include "compute/context.hpp"

#include <algorithm>

#include "compute/opencl.hpp"
#include "compute/program.hpp"
#include "core/error.hpp"
#include "core/math.hpp"
#include "core/system.hpp"

namespace rayscope {
namespace {

constexpr size_t smallest_buffer = 128;

uint64_t whole_mib(uint64_t bytes) {
    return divide_up(bytes, uint64_t{1} << 20);
}

/// PoCL reports less memory for a CPU if the process's is limited.
std::string limit_note(const Device& device) {
    return device.is_cpu ? system::memory_limit_note() : "";
}

}  // namespace

Context::Context(Device device, std::span<const cl_context_properties> properties)
    : device_(std::move(device)), programs_(std::make_shared<SharedPrograms>()) {
    std::vector<cl_context_properties> all{CL_CONTEXT_PLATFORM,
                                           reinterpret_cast<cl_context_properties>(device_.platform_id)};
    std::ranges::copy(properties, std::back_inserter(all));
    all.push_back(0);
    cl_int status = CL_SUCCESS;
    context_ = std::make_shared<cl::Context>(cl::Device(device_.id), all.data(), nullptr, nullptr, &status);
    check(status, "open " + device_.name);
    setup_queue_ = std::make_shared<cl::CommandQueue>(*context_, cl::Device(device_.id), 0, &status);
    check(status, "create a queue");
}

// Drivers allocate a buffer only when it is first used, so their own error would come later, and without any figures.
void Context::check_room(std::string_view purpose, uint64_t bytes) const {
    if (const uint64_t in_use = *bytes_in_use_; in_use + bytes > device_.global_memory) {
        throw Error("{} would take {} MiB beside the {} MiB in use, but {} has {} MiB{}", purpose, whole_mib(bytes),
                    in_use >> 20, device_.name, device_.global_memory >> 20, limit_note(device_));
    }
}

Memory Context::create_buffer(std::string_view purpose, size_t bytes) const {
    if (bytes > device_.max_allocation) {
        throw Error("{} would take {} MiB, but {} allows {} MiB in one buffer{}", purpose, whole_mib(bytes),
                    device_.name, device_.max_allocation >> 20, limit_note(device_));
    }
    check_room(purpose, bytes);
    cl_int status = CL_SUCCESS;
    // A CPU's buffers are in host memory anyway. Asking for that makes PoCL allocate them now, when it can report a
    // failure. Otherwise it allocates at the first use, and aborts if that fails.
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (device_.is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl::Buffer buffer(*context_, flags, bytes > 0 ? bytes : smallest_buffer, nullptr, &status);
    check(status, fmt::format("allocate {} MiB for {}", whole_mib(bytes), purpose));
    note_size(buffer(), bytes);
    *bytes_in_use_ += bytes;
    const auto give_back = [in_use = bytes_in_use_, bytes](const cl::Buffer* released) {
        delete released;
        *in_use -= bytes;
    };
    return {{new cl::Buffer(std::move(buffer)), give_back}, bytes};
}

// CL_MEM_COPY_HOST_PTR is not used, because drivers then make a copy on the host first.
Memory Context::create_filled(std::string_view purpose, std::span<const std::byte> contents) const {
    Memory buffer = create_buffer(purpose, contents.size());
    write(purpose, buffer, 0, contents);
    return buffer;
}

void Context::write(std::string_view purpose, const Memory& buffer, size_t offset,
                    std::span<const std::byte> contents) const {
    if (contents.empty()) return;
    check(clEnqueueWriteBuffer((*setup_queue_)(), (*buffer.object)(), CL_TRUE, offset, contents.size(), contents.data(),
                               0, nullptr, nullptr),
          fmt::format("send {} MiB of {}", whole_mib(contents.size()), purpose));
    check(setup_queue_->finish(), "finish the device's work");
}

Memory Context::create_image(std::string_view purpose, cl_image_format format, int width, int height) const {
    if (!device_.has_images) throw Error("cannot create {}: {} has no images", purpose, device_.name);
    cl_int status = CL_SUCCESS;
    auto image = std::make_shared<cl::Image2D>(
        *context_, CL_MEM_READ_WRITE, cl::ImageFormat(format.image_channel_order, format.image_channel_data_type),
        width, height, 0, nullptr, &status);
    check(status, fmt::format("create {}", purpose));
    return {image};
}

PinnedMemory Context::create_pinned(std::string_view purpose, size_t bytes) const {
    const std::string action = fmt::format("allocate host memory for {}", purpose);
    cl_int status = CL_SUCCESS;
    const cl::Buffer buffer(*context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    check(status, action);
    void* mapped = setup_queue_->enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr,
                                                  nullptr, &status);
    check(status, action);
    const auto unmap = [buffer, queue = setup_queue_](std::byte* data) {
        queue->enqueueUnmapMemObject(buffer, data);
        queue->finish();
    };
    return {{static_cast<std::byte*>(mapped), unmap}, bytes};
}

}  // namespace rayscope

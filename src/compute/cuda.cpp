#include "compute/cuda.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/math.hpp"
#include "core/system.hpp"

namespace rayscope::cuda {
namespace {

// The few records of CUDA's driver API that are needed here, with the only values that they get.

struct Location {
    int type = 1;  // a device
    int device = 0;
};

struct AllocationProperties {
    int type = 1;          // pinned
    int handle_types = 1;  // a file descriptor
    Location location;
    void* windows_attributes = nullptr;
    uint64_t flags = 0;
};

struct Access {
    Location location;
    int flags = 3;  // reading and writing
};

constexpr uint64_t no_flags = 0;

/// Calls a function of the driver, and returns its status. The arguments must have the types of its parameters.
template <class... Arguments>
int try_call(const char* name, Arguments... arguments) noexcept {
    constexpr int not_found = 500;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(system::find_function("libcuda.so.1", name));
    return function ? function(arguments...) : not_found;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
    const int status = try_call(name, arguments...);
    if (status == 0) return;
    const char* cause = "its driver, libcuda.so.1, is missing or too old";
    try_call("cuGetErrorString", status, &cause);
    throw Error("CUDA's {} failed: {}", name, cause ? cause : "unknown error");
}

/// Makes the device's primary context current on this thread for as long as it lives. That is the one which PyTorch
/// and other libraries use. It is never released, because starting it again would take long.
class CurrentContext {
public:
    explicit CurrentContext(int device) {
        void* context = nullptr;
        call("cuDevicePrimaryCtxRetain", &context, device);
        call("cuCtxPushCurrent_v2", context);
    }
    ~CurrentContext() {
        void* context = nullptr;
        try_call("cuCtxPopCurrent_v2", &context);
    }
    CurrentContext(const CurrentContext&) = delete;
    CurrentContext& operator=(const CurrentContext&) = delete;
};

int find_device(const Device& device) {
    if (!device.has_ptx() || !device.has_extension("cl_khr_external_memory_opaque_fd")) {
        throw Error("{} cannot share memory with CUDA; that needs an NVIDIA GPU with a recent driver", device.name);
    }
    int count = 0;
    call("cuInit", 0u);
    call("cuDeviceGetCount", &count);
    for (int index = 0; index < count; ++index) {
        Uuid uuid{};
        call("cuDeviceGetUuid_v2", uuid.data(), index);
        if (uuid == device.uuid) return index;
    }
    throw Error("CUDA does not know the device {}", device.name);
}

}  // namespace

class MemoryPool::Block : public SharedMemory {
public:
    explicit Block(int device) : device_(device) {}
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    ~Block() {
        buffer = {};
        try {
            const CurrentContext current(device_);
            // A library may drop a tensor while the kernels that read it are still queued.
            try_call("cuCtxSynchronize");
            if (address) try_call("cuMemUnmap", address, bytes_);
            if (address) try_call("cuMemAddressFree", address, bytes_);
            if (handle_ != 0) try_call("cuMemRelease", handle_);
        } catch (const Error&) {
            // At the end of the process CUDA may have shut down first, and has then freed everything.
        }
    }

    void allocate(const Context& context, size_t bytes) {
        const AllocationProperties properties{.location = {.device = device_}};
        size_t granularity = 0;
        call("cuMemGetAllocationGranularity", &granularity, &properties, 0);
        bytes_ = divide_up(bytes, granularity) * granularity;
        call("cuMemCreate", &handle_, bytes_, &properties, no_flags);
        call("cuMemAddressReserve", &address, bytes_, size_t{0}, uint64_t{0}, no_flags);
        call("cuMemMap", address, bytes_, size_t{0}, handle_, no_flags);
        const Access access{properties.location};
        call("cuMemSetAccess", address, bytes_, &access, size_t{1});
        int descriptor = -1;
        call("cuMemExportToShareableHandle", &descriptor, handle_, properties.handle_types, no_flags);
        buffer = import_external_buffer(context, descriptor, bytes_);
    }

    bool suits(size_t bytes) const { return bytes_ >= bytes && bytes_ <= 2 * bytes + (size_t{2} << 20); }

private:
    int device_;
    size_t bytes_ = 0;
    uint64_t handle_ = 0;
};

MemoryPool::MemoryPool(Context context) : context_(std::move(context)), device_(find_device(context_.device())) {}

std::vector<std::shared_ptr<SharedMemory>> MemoryPool::obtain(std::span<const size_t> sizes) {
    std::unique_lock lock(mutex_);
    std::vector<std::shared_ptr<Block>> unused = std::exchange(dropped_, {}), blocks;
    lock.unlock();
    const CurrentContext current(device_);
    // The last user of a dropped block may still have kernels queued that read it.
    if (!unused.empty()) call("cuCtxSynchronize");
    for (const size_t bytes : sizes) {
        const auto found =
            std::ranges::find_if(unused, [&](const auto& block) { return block && block->suits(bytes); });
        blocks.push_back(found == unused.end() ? nullptr : std::move(*found));
    }
    unused.clear();

    std::vector<std::shared_ptr<SharedMemory>> handed_out;
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (!blocks[i]) (blocks[i] = std::make_shared<Block>(device_))->allocate(context_, sizes[i]);
        handed_out.emplace_back(blocks[i].get(), [block = blocks[i], pool = weak_from_this()](SharedMemory*) {
            const std::shared_ptr<MemoryPool> owner = pool.lock();
            if (!owner) return;
            const std::scoped_lock owners_lock(owner->mutex_);
            owner->dropped_.push_back(block);
        });
    }
    return handed_out;
}

void copy_to_host(const void* address, std::span<std::byte> bytes) {
    constexpr int device_of_pointer = 9;
    int device = 0;
    call("cuInit", 0u);
    call("cuPointerGetAttribute", &device, device_of_pointer, address);
    const CurrentContext current(device);
    call("cuCtxSynchronize");
    call("cuMemcpyDtoH_v2", bytes.data(), address, bytes.size());
}

}  // namespace rayscope::cuda

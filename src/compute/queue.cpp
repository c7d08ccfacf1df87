#include "compute/queue.hpp"

#include <utility>

#include "compute/opencl.hpp"
#include "core/error.hpp"
#include "core/math.hpp"

namespace rayscope {
namespace {

constexpr const char* acquire_external_name = "clEnqueueAcquireExternalMemObjectsKHR";
constexpr const char* release_external_name = "clEnqueueReleaseExternalMemObjectsKHR";

}  // namespace

struct Batch::Command {
    std::string_view label;
    cl::Event event;
};

Batch::Batch() = default;
Batch::Batch(Batch&&) noexcept = default;
Batch& Batch::operator=(Batch&&) noexcept = default;
Batch::~Batch() = default;

bool Batch::is_complete() const {
    if (commands_.empty()) return true;
    cl_int state = CL_QUEUED;
    check(commands_.back().event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state), "ask the device for its state");
    if (state < 0) check(state, "finish the device's work");
    return state == CL_COMPLETE;
}

void Batch::wait() const {
    if (!commands_.empty()) check(commands_.back().event.wait(), "finish the device's work");
}

std::vector<CommandTimes> Batch::times() const {
    std::vector<CommandTimes> times;
    times.reserve(commands_.size());
    for (const auto& [label, event] : commands_) {
        // A failed query leaves zeros, which count as unavailable.
        CommandTimes& command = times.emplace_back(CommandTimes{label});
        event.getProfilingInfo(CL_PROFILING_COMMAND_START, &command.start);
        event.getProfilingInfo(CL_PROFILING_COMMAND_END, &command.end);
    }
    return times;
}

Queue::Queue(const Context& context) {
    const Device& device = context.device();
    cl_int status = CL_SUCCESS;
    queue_ =
        std::make_unique<cl::CommandQueue>(context.handle(), cl::Device(device.id), CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "create a queue");
    if (device.has_extension("cl_khr_external_memory")) {
        acquire_external_ = clGetExtensionFunctionAddressForPlatform(device.platform_id, acquire_external_name);
        release_external_ = clGetExtensionFunctionAddressForPlatform(device.platform_id, release_external_name);
    }
}

Queue::~Queue() {
    queue_->finish();
}

template <class Enqueue>
void Queue::enqueue(std::string_view label, Enqueue call) {
    cl::Event event;
    if (const cl_int status = call((*queue_)(), &event()); status != CL_SUCCESS) {
        check(status, fmt::format("run \"{}\"", label));
    }
    pending_.commands_.push_back({label, std::move(event)});
}

void Queue::launch(std::string_view label, const Kernel& kernel, size_t items, size_t group_size) {
    const size_t range = std::max<size_t>(1, divide_up(items, group_size)) * group_size;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueNDRangeKernel(queue, kernel.handle()(), 1, nullptr, &range, &group_size, 0, nullptr, event);
    });
}

void Queue::write(std::string_view label, const Memory& buffer, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueWriteBuffer(queue, (*buffer.object)(), CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                    event);
    });
}

void Queue::read(std::string_view label, const Memory& buffer, std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueReadBuffer(queue, (*buffer.object)(), CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                   event);
    });
}

void Queue::clear(std::string_view label, const Memory& buffer) {
    const cl_uint zero = 0;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueFillBuffer(queue, (*buffer.object)(), &zero, sizeof zero, 0, buffer.bytes, 0, nullptr, event);
    });
}

void Queue::write_image(std::string_view label, const Memory& image, int width, int height, const std::byte* pixels) {
    const size_t origin[] = {0, 0, 0};
    const size_t extent[] = {static_cast<size_t>(width), static_cast<size_t>(height), 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueWriteImage(queue, (*image.object)(), CL_FALSE, origin, extent, 0, 0, pixels, 0, nullptr, event);
    });
}

void Queue::acquire(const Memory& image) {
    hand_over("acquire", image, true);
}

void Queue::release(const Memory& image) {
    hand_over("release", image, false);
}

void Queue::hand_over(std::string_view label, const Memory& image, bool acquiring) {
    const cl_mem* object = &(*image.object)();
    if (image.sharing == Sharing::gl) {
        const auto call = acquiring ? clEnqueueAcquireGLObjects : clEnqueueReleaseGLObjects;
        enqueue(label,
                [&](cl_command_queue queue, cl_event* event) { return call(queue, 1, object, 0, nullptr, event); });
    } else if (image.sharing == Sharing::external) {
        const char* name = acquiring ? acquire_external_name : release_external_name;
        const auto call = reinterpret_cast<clEnqueueAcquireExternalMemObjectsKHR_fn>(acquiring ? acquire_external_
                                                                                               : release_external_);
        if (!call) throw Error("the OpenCL driver has no {}", name);
        const ApiCall record(name);
        enqueue(label,
                [&](cl_command_queue queue, cl_event* event) { return call(queue, 1, object, 0, nullptr, event); });
    }
}

Batch Queue::submit() {
    check(queue_->flush(), "send work to the device");
    return std::exchange(pending_, {});
}

Batch Queue::finish() {
    Batch batch = submit();
    batch.wait();
    return batch;
}

}  // namespace rayscope

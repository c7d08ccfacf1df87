#include "compute/queue.hpp"

#include <bit>
#include <utility>

#include "compute/opencl.hpp"
#include "core/error.hpp"
#include "core/math.hpp"

namespace rayscope {
namespace {

constexpr const char* acquire_external_name = "clEnqueueAcquireExternalMemObjectsKHR";
constexpr const char* release_external_name = "clEnqueueReleaseExternalMemObjectsKHR";

std::unique_ptr<cl::CommandQueue> create_queue(const Context& context, bool profiles) {
    const cl_command_queue_properties properties = profiles ? CL_QUEUE_PROFILING_ENABLE : 0;
    cl_int status = CL_SUCCESS;
    auto queue =
        std::make_unique<cl::CommandQueue>(context.handle(), cl::Device(context.device().id), properties, &status);
    check(status, "create a queue");
    return queue;
}

}  // namespace

struct Submission::Command {
    std::string_view label;
    cl::Event event;
    double host_ms = 0;
    bool is_first_launch = false;
};

Submission::Submission() = default;
Submission::Submission(Submission&&) noexcept = default;
Submission& Submission::operator=(Submission&&) noexcept = default;
Submission::~Submission() = default;

bool Submission::is_complete() const {
    if (commands_.empty()) return true;
    cl_int state = CL_QUEUED;
    check(commands_.back().event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state), "ask the device for its state");
    if (state < 0) check(state, "finish the device's work");
    if (state == CL_COMPLETE) count_compiling();
    return state == CL_COMPLETE;
}

void Submission::wait() const {
    if (!commands_.empty()) check(commands_.back().event.wait(), "finish the device's work");
    count_compiling();
}

/// A driver that compiles a kernel at its first launch does so between the end of the last command and that launch.
void Submission::count_compiling() const {
    const std::shared_ptr<CompileClock> clock = std::exchange(clock_, nullptr);
    if (!clock) return;
    for (size_t i = 0; i < commands_.size(); ++i) {
        const Command& command = commands_[i];
        if (!command.is_first_launch) continue;
        cl_ulong queued = 0, ready = 0, start = 0;
        command.event.getProfilingInfo(CL_PROFILING_COMMAND_QUEUED, &queued);
        command.event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start);
        if (i > 0) {
            commands_[i - 1].event.getProfilingInfo(CL_PROFILING_COMMAND_END, &ready);
        } else {
            command.event.getProfilingInfo(CL_PROFILING_COMMAND_SUBMIT, &ready);
        }
        if (queued == 0 || start < queued) continue;
        const auto on_host = [&](cl_ulong time) {
            return std::min(command.host_ms + 1e-6 * static_cast<double>(std::max(time, queued) - queued), now_ms());
        };
        clock->add(on_host(ready), on_host(start));
    }
}

std::vector<CommandTimes> Submission::times() const {
    std::vector<CommandTimes> times;
    if (!has_times_) return times;
    times.reserve(commands_.size());
    const double complete_ms = now_ms();
    for (const auto& [label, event, host_ms, is_first_launch] : commands_) {
        // A failed query leaves zeros, which count as unavailable.
        CommandTimes& command = times.emplace_back(
            CommandTimes{.label = label, .host_ms = host_ms, .host_limit_ms = complete_ms - host_ms});
        event.getProfilingInfo(CL_PROFILING_COMMAND_QUEUED, &command.queued);
        event.getProfilingInfo(CL_PROFILING_COMMAND_SUBMIT, &command.submitted);
        event.getProfilingInfo(CL_PROFILING_COMMAND_START, &command.start);
        event.getProfilingInfo(CL_PROFILING_COMMAND_END, &command.end);
    }
    add_to_timeline(times);
    return times;
}

Queue::Queue(const Context& context, Profiles profiles)
    : context_(context),
      queue_(create_queue(context, profiles == Profiles::yes)),
      profiles_(profiles == Profiles::yes) {
    const Device& device = context.device();
    if (device.has_extension("cl_khr_external_memory")) {
        acquire_external_ = clGetExtensionFunctionAddressForPlatform(device.platform_id, acquire_external_name);
        release_external_ = clGetExtensionFunctionAddressForPlatform(device.platform_id, release_external_name);
    }
}

Queue::~Queue() {
    queue_->finish();
}

void Queue::set_profiling(bool is_on) {
    if (std::exchange(profiles_, is_on) == is_on) return;
    check(queue_->finish(), "finish the device's work");
    if (!other_queue_) other_queue_ = create_queue(context_, is_on);
    std::swap(queue_, other_queue_);
}

template <class Enqueue>
void Queue::enqueue(std::string_view label, Enqueue call) {
    cl::Event event;
    const double host_ms = now_ms();
    if (const cl_int status = call((*queue_)(), profiles_ ? &event() : nullptr); status != CL_SUCCESS) {
        check(status, fmt::format("run \"{}\"", label));
    }
    note_created(ObjectType::event, event());
    if (profiles_) pending_.commands_.push_back({label, std::move(event), host_ms});
}

void Queue::launch(std::string_view label, const Kernel& kernel, const Range& range) {
    kernel.check_arguments();
    std::array<size_t, 3> items{};
    for (size_t i = 0; i < 3; ++i)
        items[i] = std::max<size_t>(1, divide_up(range.items[i], range.group[i])) * range.group[i];
    std::array<size_t, 3> group = range.group;
    const auto is_too_large = [&] { return group[0] * group[1] * group[2] > kernel.max_group_items(); };
    while (range.groups == Range::Groups::at_most && is_too_large() && group[0] > 1) group[group[1] > 1 ? 1 : 0] /= 2;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        const cl_int status =
            clEnqueueNDRangeKernel(queue, kernel.handle()(), range.dimensions, range.offset.data(), items.data(),
                                   range.groups == Range::Groups::any ? nullptr : group.data(), 0, nullptr, event);
        // The launch is tried first, because NVIDIA's driver runs larger groups than it reports.
        if ((status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) && is_too_large()) {
            throw Error("the kernel {} allows work-groups of {} items on {}, not of {}", kernel.name(),
                        kernel.max_group_items(), context_.device().name, group[0] * group[1] * group[2]);
        }
        return status;
    });
    if (!profiles_ || !is_first_launch(kernel, {items, group, range.offset})) return;
    pending_.commands_.back().is_first_launch = true;
    pending_.clock_ = context_.compile_clock();
}

/// Unless POCL_WORK_GROUP_SPECIALIZATION is 0, PoCL compiles a kernel anew for each size of group, for ranges with and
/// without an offset, and for small and large ranges.
bool Queue::is_first_launch(const Kernel& kernel, const Range& range) {
    const std::array<size_t, 6> shape{std::hash<cl_kernel>()(kernel.handle()()),
                                      range.group[0],
                                      range.group[1],
                                      range.group[2],
                                      std::ranges::max(range.offset) > 0,
                                      static_cast<size_t>(std::bit_width(std::ranges::max(range.items)))};
    return launched_shapes_.insert(shape).second;
}

void Queue::write(std::string_view label, const Memory& buffer, std::span<const std::byte> bytes, Blocks blocks,
                  size_t offset) {
    if (bytes.empty()) return;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueWriteBuffer(queue, (*buffer.object)(), blocks == Blocks::yes, offset, bytes.size(),
                                    bytes.data(), 0, nullptr, event);
    });
}

void Queue::read(std::string_view label, const Memory& buffer, std::span<std::byte> bytes, size_t offset) {
    if (bytes.empty()) return;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueReadBuffer(queue, (*buffer.object)(), CL_FALSE, offset, bytes.size(), bytes.data(), 0, nullptr,
                                   event);
    });
}

void Queue::read(std::string_view label, const Memory& buffer, const Rectangle& part, void* rows) {
    const size_t zero[] = {0, 0, 0}, origin[] = {part.x, part.y, 0}, extent[] = {part.width, part.height, 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueReadBufferRect(queue, (*buffer.object)(), CL_TRUE, origin, zero, extent, part.row_bytes, 0,
                                       part.width, 0, rows, 0, nullptr, event);
    });
}

void Queue::copy(std::string_view label, const Memory& from, const Memory& to, const Rectangle& part) {
    const size_t zero[] = {0, 0, 0}, origin[] = {part.x, part.y, 0}, extent[] = {part.width, part.height, 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueCopyBufferRect(queue, (*from.object)(), (*to.object)(), zero, origin, extent, part.width, 0,
                                       part.row_bytes, 0, 0, nullptr, event);
    });
}

void Queue::copy(std::string_view label, const Memory& from, const Memory& to, size_t offset, size_t bytes,
                 size_t shift) {
    if (bytes == 0) return;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueCopyBuffer(queue, (*from.object)(), (*to.object)(), offset, offset + shift, bytes, 0, nullptr,
                                   event);
    });
}

void Queue::clear(std::string_view label, const Memory& buffer) {
    const cl_uint zero = 0;
    // The size must be a multiple of the pattern's, and a wider pattern is faster.
    const size_t pattern_bytes = buffer.bytes % sizeof zero == 0 ? sizeof zero : 1;
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueFillBuffer(queue, (*buffer.object)(), &zero, pattern_bytes, 0, buffer.bytes, 0, nullptr, event);
    });
}

Memory Queue::snapshot(std::string_view purpose, const Memory& buffer, size_t bytes) const {
    Memory copy = context_.create_buffer(purpose, bytes);
    const std::string action = fmt::format("copy a buffer for {}", purpose);
    cl::Event event;
    check(clEnqueueCopyBuffer((*queue_)(), (*buffer.object)(), (*copy.object)(), 0, 0, bytes, 0, nullptr, &event()),
          action);
    note_created(ObjectType::event, event());
    check(queue_->flush(), action);
    check(event.wait(), action);
    return copy;
}

void Queue::write_image(std::string_view label, const Memory& image, int width, int height, const std::byte* pixels) {
    const size_t origin[] = {0, 0, 0};
    const size_t extent[] = {static_cast<size_t>(width), static_cast<size_t>(height), 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueWriteImage(queue, (*image.object)(), CL_FALSE, origin, extent, 0, 0, pixels, 0, nullptr, event);
    });
}

void Queue::read_image(std::string_view label, const Memory& image, int width, int height, std::byte* pixels) {
    const size_t origin[] = {0, 0, 0}, extent[] = {static_cast<size_t>(width), static_cast<size_t>(height), 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueReadImage(queue, (*image.object)(), CL_FALSE, origin, extent, 0, 0, pixels, 0, nullptr, event);
    });
}

void Queue::copy_to_image(std::string_view label, const Memory& buffer, const Memory& image, int width, int height) {
    const size_t origin[] = {0, 0, 0}, extent[] = {static_cast<size_t>(width), static_cast<size_t>(height), 1};
    enqueue(label, [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueCopyBufferToImage(queue, (*buffer.object)(), (*image.object)(), 0, origin, extent, 0, nullptr,
                                          event);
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

Submission Queue::submit() {
    if (!profiles_) {
        cl::Event end;
        check(queue_->enqueueMarkerWithWaitList(nullptr, &end), "mark the end of a frame");
        note_created(ObjectType::event, end());
        pending_.commands_.push_back({"end", std::move(end)});
        pending_.has_times_ = false;
    }
    check(queue_->flush(), "send work to the device");
    return std::exchange(pending_, {});
}

Submission Queue::finish() {
    Submission submission = submit();
    submission.wait();
    return submission;
}

void Queue::wait() {
    check(queue_->finish(), "finish the device's work");
}

void run_pipelined(const std::function<bool(size_t in_flight)>& try_submit, const std::function<void()>& collect) {
    for (size_t in_flight = 0;; --in_flight) {
        while (try_submit(in_flight)) ++in_flight;
        if (in_flight == 0) return;
        collect();
    }
}

}  // namespace rayscope

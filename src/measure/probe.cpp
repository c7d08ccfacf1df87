#include "measure/probe.hpp"

#include <fmt/core.h>

#include <cmath>

#include "compute/opencl.hpp"
#include "compute/queue.hpp"

namespace rayscope {

namespace {

template <class Action>
double ms_of(Action action) {
    const Stopwatch watch;
    action();
    return watch.milliseconds();
}

class Prober {
public:
    Prober(const Context& context, double ms_each)
        : context_(context),
          device_(context.device().id),
          source_(embedded_probes().at("probe.cl")),
          ms_each_(ms_each),
          program_(context, {"probe.cl", source_, ""}, DiskCache()),
          queue_(context),
          buffer_(context.create_buffer("the probe", 4096)) {}

    void lifecycles() {
        const cl::Context& context = context_.handle();
        lifecycle("context", [&](cl_int* status) { return cl::Context(device_, nullptr, nullptr, nullptr, status); });
        lifecycle("queue", [&](cl_int* status) { return cl::CommandQueue(context, device_, 0, status); });
        lifecycle("program, cold", [&](cl_int* status) {
            // The source is made unique, because drivers have caches of their own.
            const std::string unique = fmt::format("{}__constant ulong now = {:.0f};\n", source_, 1e3 * now_ms());
            return cl::Program(context, unique, true, status);
        });
        const auto binaries = program_.handle().getInfo<CL_PROGRAM_BINARIES>();
        lifecycle("program, cached", [&](cl_int* status) {
            cl::Program program(context, {device_}, binaries, nullptr, status);
            if (*status == CL_SUCCESS) *status = program.build();
            return program;
        });
        lifecycle("kernel", [&](cl_int* status) { return cl::Kernel(program_.handle(), "nothing", status); });
        // Drivers put off the allocation until the first use.
        const cl::CommandQueue queue(context, device_);
        lifecycle("buffer of 16 MiB", [&](cl_int* status) {
            cl::Buffer buffer(context, CL_MEM_READ_WRITE, 16 << 20, nullptr, status);
            if (*status == CL_SUCCESS) *status = queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof *status, status);
            return buffer;
        });
        repeat("objects", {"retain a queue's context", "release a queue's context"}, [&] {
            cl::Context held;
            return std::vector{ms_of([&] { held = queue.getInfo<CL_QUEUE_CONTEXT>(); }),
                               ms_of([&] { held = cl::Context(); })};
        });
    }

    void launches() {
        Kernel kernel(program_, "nothing");
        const auto frame = [&](Kernel& launched) {
            queue_.launch("nothing", with_arguments(launched), 1, 1);
            queue_.finish();
        };
        const auto with_new_kernel = [&] {
            Kernel fresh(program_, "nothing");
            frame(fresh);
        };
        const auto with_new_arguments = [&] {
            kernel.forget_arguments();
            frame(kernel);
        };
        repeat("a frame of one launch", {"kernel and arguments once", "arguments each frame", "kernel each frame"},
               [&] {
                   return std::vector{ms_of([&] { frame(kernel); }), ms_of(with_new_arguments), ms_of(with_new_kernel)};
               });
        repeat("launch latency", {"the call", "queued to start", "each of 100 in a row"}, [&] {
            const double call_ms = ms_of([&] { queue_.launch("nothing", kernel, 1, 1); });
            const StageTime stage = stage_times(queue_.finish().times()).at(0);
            const double row_ms = ms_of([&] {
                for (int i = 0; i < 100; ++i) queue_.launch("nothing", kernel, 1, 1);
                queue_.finish();
            });
            return std::vector{call_ms, stage.queued_ms.value_or(NAN) + stage.submitted_ms.value_or(NAN), row_ms / 100};
        });
    }

    void transfers() {
        const size_t bytes = std::min<size_t>(64 << 20, context_.device().max_allocation);
        const Memory large = context_.create_buffer("the probe", bytes);
        const PinnedMemory pinned = context_.create_pinned("the probe", bytes);
        std::vector<std::byte> plain(bytes);
        const auto finished = [&](auto command) {
            return ms_of([&] {
                command();
                queue_.finish();
            });
        };
        const auto small = pinned.as<std::byte>().first(64);
        repeat("write of 64 bytes", {"blocking", "non-blocking, the call", "non-blocking, until done"}, [&] {
            const double blocking = ms_of([&] { queue_.write("write", buffer_, small, Queue::Blocks::yes); });
            queue_.finish();
            double call = 0;
            const double done = finished([&] { call = ms_of([&] { queue_.write("write", buffer_, small); }); });
            return std::vector{blocking, call, done};
        });
        repeat("transfer",
               {"to the device, pageable", "to the device, pinned", "to the host, pageable", "to the host, pinned"},
               [&] {
                   return std::vector{finished([&] { queue_.write("write", large, plain); }),
                                      finished([&] { queue_.write("write", large, pinned.as<std::byte>()); }),
                                      finished([&] { queue_.read("read", large, plain); }),
                                      finished([&] { queue_.read("read", large, pinned.as<std::byte>()); })};
               });
        for (auto row = results.end() - 4; row != results.end(); ++row)
            std::tie(row->amount, row->unit) = std::pair(1e-9 * bytes, "GB");
    }

    void image_filter() {
        if (!context_.device().has_images) return;
        constexpr size_t whole = 4096, part = 3296;
        const std::vector<Memory> large{create_image(whole), create_image(whole)},
            cropped{create_image(part), create_image(part)};
        Kernel kernel(program_, "box_filter");
        const auto filter = [&](const std::vector<Memory>& images, size_t side, size_t offset) {
            const Stopwatch watch;
            queue_.launch("filter", kernel.with({{"source", images[0]}, {"target", images[1]}}),
                          {{side, side, 1}, {8, 8, 1}, {offset, offset, 0}});
            const Submission submission = queue_.finish();
            return span_ms(submission.times()).value_or(watch.milliseconds());
        };
        repeat("3x3 image filter", {"4096, whole", "3296, cropped", "3296 at offset 400", "3296 at offset 512"}, [&] {
            return std::vector{filter(large, whole, 0), filter(cropped, part, 0), filter(large, part, 400),
                               filter(large, part, 512)};
        });
        for (auto row = results.end() - 4; row != results.end(); ++row) {
            std::tie(row->amount, row->unit) =
                std::pair(1e-6 * (row == results.end() - 4 ? whole * whole : part * part), "Mpixel");
        }
    }

    std::vector<ProbeTimes> results;

private:
    /// Each call of `measure` returns one time for each name, so that operations which will be compared are
    /// interleaved. The first call only warms up.
    void repeat(const std::string& group, const std::vector<std::string>& names,
                const std::function<std::vector<double>()>& measure) {
        const size_t first = results.size();
        for (const std::string& name : names) results.push_back({group, name});
        measure();
        const Stopwatch watch;
        for (int count = 0; count < 3 || (count < 1000 && watch.milliseconds() < ms_each_); ++count) {
            const std::vector<double> times = measure();
            for (size_t i = 0; i < names.size(); ++i) {
                if (!std::isnan(times[i])) results[first + i].ms.push_back(times[i]);
            }
        }
    }

    template <class Create>
    void lifecycle(const std::string& name, Create create) {
        repeat("objects", {"create a " + name, "release a " + name}, [&] {
            cl_int status = CL_SUCCESS;
            std::optional<decltype(create(&status))> object;
            const double creating = ms_of([&] { object = create(&status); });
            check(status, "create a " + name);
            return std::vector{creating, ms_of([&] { object.reset(); })};
        });
    }

    Kernel& with_arguments(Kernel& kernel) const {
        return kernel.with({{"a", buffer_},
                            {"b", buffer_},
                            {"c", buffer_},
                            {"d", buffer_},
                            {"e", cl_float4{}},
                            {"f", cl_float4{}},
                            {"g", 0u},
                            {"h", 0u}});
    }

    Memory create_image(int side) {
        std::vector<uint32_t> pixels(size_t{1} * side * side);
        for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = i * 0x9E3779B9;
        Memory image = context_.create_image("an image", {CL_RGBA, CL_UNORM_INT8}, side, side);
        queue_.write_image("write", image, side, side, std::as_bytes(std::span(pixels)).data());
        queue_.finish();
        return image;
    }

    const Context& context_;
    cl::Device device_;
    const std::string& source_;
    double ms_each_;
    Program program_;
    Queue queue_;
    Memory buffer_;
};

}  // namespace

std::vector<ProbeTimes> probe_runtime(const Context& context, double ms_each, const Progress& progress) {
    Prober prober(context, ms_each);
    double done = 0;
    for (const auto part : {&Prober::lifecycles, &Prober::launches, &Prober::transfers, &Prober::image_filter}) {
        (prober.*part)();
        progress(done += 0.25);
    }
    return std::move(prober.results);
}

}  // namespace rayscope

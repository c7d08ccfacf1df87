#include "compare/variants.hpp"

#include <cmath>

#include "compare/signature.hpp"
#include "compute/opencl.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/system.hpp"

namespace rayscope::compare {
namespace {

/// Launches are named by their order, so that those of two variants are compared even if their kernels differ.
constexpr std::string_view launch_stages[max_launches] = {"kernel",   "kernel 2", "kernel 3", "kernel 4",
                                                          "kernel 5", "kernel 6", "kernel 7", "kernel 8"};

/// Each buffer is followed by bytes that no kernel should change.
constexpr size_t guard_bytes = 1 << 16;

const std::vector<std::byte>& guard() {
    static const std::vector bytes(guard_bytes, std::byte{0xA5});
    return bytes;
}

/// On a CPU, a kernel that leaves its buffers crashes this process. A signal handler prints this then. It is not on the
/// heap, which the kernel may have overwritten.
std::array<char, 1024> crash_message;

void blame_crashes_on(const std::string& culprit) {
    *fmt::format_to_n(crash_message.data(), crash_message.size() - 1,
                      "rayscope: error: {} crashed; see whether it reads or writes outside its buffers\n",
                      escape_controls(culprit))
         .out = 0;
}

void with_place(const std::string& place, const std::function<void()>& action) try {
    action();
} catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
}

std::string place_of(const Variant& variant) {
    return fmt::format("{}: the variant \"{}\"", variant.place, variant.name);
}

Memory create_memory(const Context& context, const Array& array) {
    if (!array.image_size) return context.create_buffer("the buffer " + array.name, array.bytes() + guard_bytes);
    const cl_channel_order channels = array.type.width == 1 ? CL_R : array.type.width == 2 ? CL_RG : CL_RGBA;
    context.check_room("the image " + array.name, array.bytes());
    return context.create_image("the image " + array.name, {channels, array.type.scalar->in_images},
                                array.image_size->x, array.image_size->y);
}

/// Such as "y[12]", or "channel 0 of y at 3,4".
std::string name_of_number(const Array& array, size_t index) {
    const size_t element = index / array.type.width, component = index % array.type.width;
    if (const auto size = array.image_size)
        return fmt::format("channel {} of {} at {},{}", component, array.name, element % size->x, element / size->x);
    return fmt::format("{}[{}]{}", array.name, element, array.type.width > 1 ? fmt::format(".s{:x}", component) : "");
}

bool agree(Number expected, Number found, const Array& array) {
    if (!std::isfinite(expected)) return expected == found || (std::isnan(expected) && std::isnan(found));
    return std::abs(found - expected) <=
           array.tolerance * (array.type.scalar->is_integer ? 1 : std::max(std::abs(expected), 1.0L));
}

/// What a variant left in each output. The entries of the other arrays are empty.
struct Outputs {
    std::string variant;
    std::vector<std::vector<std::byte>> arrays;
};

Outputs run_once(VariantWorkload& workload, DeviceArrays& arrays) {
    workload.start_run();
    workload.submit();
    workload.wait();
    arrays.check_guards();
    Outputs outputs{workload.variant().name};
    for (const Array& array : arrays.descriptions()) {
        outputs.arrays.emplace_back(array.is_output ? array.bytes() : 0);
        if (!array.is_output) continue;
        arrays.download(outputs.arrays.size() - 1, outputs.arrays.back().data());
        arrays.queue().finish();
    }
    return outputs;
}

void check_output(const Array& array, size_t index, const Outputs& expected, const Outputs& found) {
    if (expected.arrays[index] == found.arrays[index]) return;
    const auto number = [&](const Outputs& outputs, size_t i) {
        return array.type.scalar->load(&outputs.arrays[index][array.type.offset_of(i)]);
    };
    size_t count = 0, first = 0;
    for (size_t i = 0; i < array.numbers(); ++i) {
        if (!agree(number(expected, i), number(found, i), array) && count++ == 0) first = i;
    }
    if (count == 0) return;
    const int digits = array.type.scalar->is_integer ? 20 : array.type.scalar->bytes == sizeof(double) ? 17 : 9;
    throw Error(
        "its output differs from that of \"{}\" in {} of {} numbers, with a tolerance of {:g}; {} is {:.{}g} instead "
        "of {:.{}g}",
        expected.variant, count, array.numbers(), array.tolerance, name_of_number(array, first), number(found, first),
        digits, number(expected, first), digits);
}

/// Variants that all write nothing would agree too.
void warn_of_empty_checks(const Outputs& outputs, const DeviceArrays& arrays) {
    const std::span all = arrays.descriptions();
    if (std::ranges::none_of(all, &Array::is_output))
        log::warning("no buffer or image has output = true, so the variants' results are not checked");
    for (size_t i = 0; i < all.size(); ++i) {
        if (!all[i].is_output) continue;
        size_t nans = 0;
        for (size_t n = 0; n < all[i].numbers(); ++n)
            nans += std::isnan(all[i].type.scalar->load(&outputs.arrays[i][all[i].type.offset_of(n)]));
        if (nans > 0)
            log::warning(fmt::format("{}: the variant \"{}\" leaves {} NaNs in the output {}", all[i].place,
                                     outputs.variant, nans, all[i].name));
        if (outputs.arrays[i] != arrays.first_contents(i)) continue;
        log::warning(fmt::format("{}: the variant \"{}\" leaves the output {} as it was", all[i].place, outputs.variant,
                                 all[i].name));
    }
}

}  // namespace

DeviceArrays::DeviceArrays(const Context& context, std::span<const Array> arrays)
    : arrays_(arrays), is_written_(arrays.size()), queue_(context) {
    // All are allocated before any is filled, so that one that is too large is refused at once.
    for (const Array& array : arrays)
        with_place(array.place, [&] { memory_.push_back(create_memory(context, array)); });
    for (size_t i = 0; i < arrays.size(); ++i) {
        upload(i, contents_.emplace_back(arrays[i].contents()).data());
        if (!arrays[i].image_size) queue_.write("upload", memory_[i], guard(), Queue::Blocks::no, arrays[i].bytes());
    }
    queue_.finish();
}

void DeviceArrays::upload(size_t index, const std::byte* from) {
    if (const auto size = arrays_[index].image_size)
        return queue_.write_image("upload", memory_[index], size->x, size->y, from);
    queue_.write("upload", memory_[index], {from, arrays_[index].bytes()});
}

void DeviceArrays::download(size_t index, std::byte* to) {
    if (const auto size = arrays_[index].image_size)
        return queue_.read_image("download", memory_[index], size->x, size->y, to);
    queue_.read("download", memory_[index], {to, arrays_[index].bytes()});
}

void DeviceArrays::check_guards() {
    std::vector<std::byte> found(guard_bytes);
    for (size_t i = 0; i < arrays_.size(); ++i) {
        if (arrays_[i].image_size) continue;
        queue_.read("download", memory_[i], found, arrays_[i].bytes());
        queue_.finish();
        if (found != guard())
            throw Error("it writes past the end of the buffer {}, which has {} elements", arrays_[i].name,
                        arrays_[i].count);
    }
}

void DeviceArrays::restore() {
    for (size_t i = 0; i < arrays_.size(); ++i) {
        if (is_written_[i]) upload(i, contents_[i].data());
    }
    queue_.finish();
}

VariantWorkload::VariantWorkload(const Variant& variant, DeviceArrays& arrays) : variant_(variant), arrays_(arrays) {
    const Context& context = queue().context();
    for (const Launch& launch : variant.launches) {
        const Program& program =
            *programs_.emplace_back(context.programs().obtain(context, launch.source, DiskCache()));
        const bool is_new = programs_.back().use_count() == 1;
        if (is_new && !program.warnings().empty()) log::warning("the compiler has warnings:\n" + program.warnings());
        const Kernel& kernel = kernels_.emplace_back(program, launch.kernel);
        check_signature(context, launch, kernel, arrays.descriptions());
        set_arguments(kernels_.size() - 1);
        for (size_t i = 0; i < launch.arguments.size(); ++i) {
            if (launch.arguments[i].kind == Argument::Kind::array && !kernel.parameters()[i].is_const)
                arrays.mark_written(launch.arguments[i].array);
        }
    }
    for (const size_t array : variant.uploads) uploads_.push_back(prepare_transfer(array));
    for (const size_t array : variant.downloads) downloads_.push_back(prepare_transfer(array));
}

// After an error, a transfer may still be using this object's memory.
VariantWorkload::~VariantWorkload() {
    try {
        queue().wait();
    } catch (const Error&) {
        return;
    }
}

VariantWorkload::Transfer VariantWorkload::prepare_transfer(size_t array) const {
    const std::vector<std::byte>& contents = arrays_.first_contents(array);
    const auto pageable = [&] {
        const auto bytes = std::make_shared<std::byte[]>(contents.size());
        return std::shared_ptr<std::byte>(bytes, bytes.get());
    };
    Transfer transfer{array, variant_.is_pinned
                                 ? arrays_.queue().context().create_pinned("a transfer", contents.size()).data
                                 : pageable()};
    std::ranges::copy(contents, transfer.on_host.get());
    return transfer;
}

void VariantWorkload::set_arguments(size_t launch) {
    Kernel& kernel = kernels_[launch];
    for (size_t i = 0; const Argument& argument : variant_.launches[launch].arguments) {
        if (argument.kind == Argument::Kind::array) kernel.set_at(i, arrays_.memory(argument.array));
        if (argument.kind == Argument::Kind::local) kernel.set_local_at(i, argument.local_bytes);
        if (argument.kind == Argument::Kind::value) kernel.set_at(i, argument.value);
        ++i;
    }
}

std::vector<StageTime> VariantWorkload::repeat_host_work() {
    std::vector<StageTime> stages;
    const auto timed = [&](std::string_view name, const auto& work) {
        const Stopwatch watch;
        work();
        stages.push_back({name, watch.milliseconds(), true});
    };
    const Context& context = queue().context();
    if (variant_.repeated == Repeated::context || variant_.repeated == Repeated::context_reference) {
        cl::Context held;
        cl_int status = CL_SUCCESS;
        if (variant_.repeated == Repeated::context) {
            timed("create a context",
                  [&] { held = cl::Context(cl::Device(context.device().id), nullptr, nullptr, nullptr, &status); });
        } else {
            timed("retain the context", [&] { held = context.handle(); });
        }
        check(status, "create a context");
        timed("release the context", [&] { held = cl::Context(); });
    } else if (variant_.repeated != Repeated::nothing) {
        for (size_t i = 0; i < kernels_.size(); ++i) {
            if (variant_.repeated == Repeated::kernel)
                timed("create the kernel", [&] { kernels_[i] = Kernel(*programs_[i], variant_.launches[i].kernel); });
            kernels_[i].forget_arguments();
            timed("set the arguments", [&] { set_arguments(i); });
        }
    }
    return stages;
}

void VariantWorkload::submit() {
    std::vector<StageTime> host_stages = repeat_host_work();
    for (const Transfer& transfer : uploads_) arrays_.upload(transfer.array, transfer.on_host.get());
    if (variant_.is_blocking && !uploads_.empty()) queue().wait();
    for (size_t i = 0; i < kernels_.size(); ++i)
        queue().launch(launch_stages[i], kernels_[i], variant_.launches[i].range);
    for (const Transfer& transfer : downloads_) arrays_.download(transfer.array, transfer.on_host.get());
    if (variant_.is_blocking && !downloads_.empty()) queue().wait();
    in_flight_.emplace_back(queue().submit(), std::move(host_stages));
}

SubmissionTimes VariantWorkload::wait() {
    const auto [submission, host_stages] = std::move(in_flight_.front());
    in_flight_.pop_front();
    submission.wait();
    SubmissionTimes times = times_by_stage(submission.times());
    times.stages.insert(times.stages.begin(), host_stages.begin(), host_stages.end());
    return times;
}

std::vector<KernelMemory> VariantWorkload::kernel_memory() const {
    std::vector<KernelMemory> all;
    all.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) all.push_back(kernel.memory(arrays_.queue().context().device()));
    return all;
}

Workloads prepare_variants(const ExperimentFile& file, DeviceArrays& arrays) {
    Workloads workloads;
    for (const Variant& variant : file.variants)
        with_place(place_of(variant), [&] { workloads.emplace_back(variant, arrays); });
    std::optional<Outputs> expected;
    system::explain_crashes([] { return std::string_view(crash_message.data()); });
    for (VariantWorkload& workload : workloads) {
        const Variant& variant = workload.variant();
        const auto same = std::ranges::find(file.variants, variant.work(), &Variant::work);
        if (&*same != &variant)
            log::warning(fmt::format("{} does just the same as \"{}\"", place_of(variant), same->name));
        blame_crashes_on(place_of(variant));
        with_place(place_of(variant), [&] {
            Outputs found = run_once(workload, arrays);
            if (!variant.is_checked) return;
            if (!expected) return warn_of_empty_checks(expected.emplace(std::move(found)), arrays);
            for (size_t i = 0; i < file.arrays.size(); ++i) check_output(file.arrays[i], i, *expected, found);
        });
    }
    blame_crashes_on("a variant");
    return workloads;
}

}  // namespace rayscope::compare

#pragma once

#include <deque>

#include "compare/experiment_file.hpp"
#include "measure/workload.hpp"

/// Runs the variants of an experiment on a device.
namespace rayscope::compare {

/// The experiment's buffers and images on the device. All variants use the same ones, so that none gains from where
/// its memory happens to lie.
class DeviceArrays {
public:
    DeviceArrays(const Context& context, std::span<const Array> arrays);

    std::span<const Array> descriptions() const { return arrays_; }
    const Memory& memory(size_t index) const { return memory_[index]; }
    const std::vector<std::byte>& first_contents(size_t index) const { return contents_[index]; }
    Queue& queue() { return queue_; }

    void upload(size_t index, const std::byte* from);
    void download(size_t index, std::byte* to);

    /// Throws an Error if a kernel has written just past the end of a buffer.
    void check_guards();

    /// Notes that a kernel may write to the array.
    void mark_written(size_t index) { is_written_[index] = true; }

    /// Gives those arrays their first contents again, and waits for that.
    void restore();

private:
    std::span<const Array> arrays_;
    std::vector<Memory> memory_;
    std::vector<std::vector<std::byte>> contents_;
    std::vector<bool> is_written_;
    Queue queue_;
};

/// A frame is the variant's uploads, its launches and its downloads.
class VariantWorkload final : public Workload {
public:
    /// Builds the kernels, and checks their arguments.
    VariantWorkload(const Variant& variant, DeviceArrays& arrays);
    ~VariantWorkload() override;

    void start_run() override { arrays_.restore(); }
    void submit() override;
    SubmissionTimes wait() override;
    Queue& queue() override { return arrays_.queue(); }

    const Variant& variant() const { return variant_; }
    std::vector<KernelMemory> kernel_memory() const;

private:
    struct Transfer {
        size_t array = 0;
        std::shared_ptr<std::byte> on_host;
    };

    Transfer prepare_transfer(size_t array) const;
    void set_arguments(size_t launch);
    std::vector<StageTime> repeat_host_work();

    const Variant& variant_;
    DeviceArrays& arrays_;
    std::vector<std::shared_ptr<const Program>> programs_;
    std::vector<Kernel> kernels_;
    std::vector<Transfer> uploads_, downloads_;
    std::deque<std::pair<Submission, std::vector<StageTime>>> in_flight_;
};

using Workloads = std::deque<VariantWorkload>;

/// Prepares all the variants, runs a frame of each from the arrays' first contents, and compares their outputs with
/// those of the first that is checked. An Error names the variant and its place in the file.
Workloads prepare_variants(const ExperimentFile& file, DeviceArrays& arrays);

}  // namespace rayscope::compare

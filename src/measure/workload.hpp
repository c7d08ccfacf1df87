#pragma once

#include "compute/queue.hpp"
#include "measure/experiment.hpp"

/// Runs A/B tests on any work that an OpenCL device repeats.
namespace rayscope {

/// The files of src/measure/kernels, which are embedded in the program.
const TextFiles& embedded_probes();

/// Work to be timed. It comes in frames, and each frame is a batch of commands on one queue. Several workloads may
/// share a device and a queue, because only one of them runs at a time.
class Workload {
public:
    virtual ~Workload() = default;

    /// Is called before each run of frames, when no frame is in flight. Every run must then do the same work.
    virtual void start_run() = 0;

    /// Enqueues one frame and sends it to the device, without waiting for it.
    virtual void submit() = 0;

    /// Waits for the oldest frame in flight.
    virtual SubmissionTimes wait() = 0;

    /// A command that is put on this queue becomes part of the next frame.
    virtual Queue& queue() = 0;
};

/// With two frames in flight, the host prepares one while the device works on the one before.
inline constexpr size_t timed_frames_in_flight = 2;

/// Is called with the fraction of the work that is done.
using Progress = std::function<void(double)>;

struct AbPlan {
    int blocks = default_blocks;
    std::optional<int> frames_per_run;  ///< the default is enough frames for a few milliseconds
    uint32_t seed = 0;
    Criteria criteria;

    /// For up to this long, the blocks are doubled until the interval is_precise.
    double patience_ms = 0;
};

/// Brings the workload to its steady state, and returns the time of a frame there, in milliseconds.
double warm_up(Workload& workload);

/// Compares B's time with A's, after it has warmed both up.
AbResult run_ab(Workload& a, Workload& b, const AbPlan& plan, const Progress& progress = {});

/// Compares the time of a frame with events and API tracing to its time without them.
Comparison profiling_overhead(Workload& workload);

/// The stage that a SlowedWorkload adds.
inline constexpr std::string_view delay_stage = "planted delay";

/// A workload with a known slowdown, which shows whether an experiment can find a difference of that size.
class SlowedWorkload final : public Workload {
public:
    /// Measures `inner`, and adds a kernel to each frame that takes `fraction` of the frame's time.
    SlowedWorkload(Workload& inner, double fraction);

    void start_run() override { inner_.start_run(); }
    void submit() override;
    SubmissionTimes wait() override { return inner_.wait(); }
    Queue& queue() override { return inner_.queue(); }

private:
    Workload& inner_;
    Kernel delay_;
    Memory result_;
    uint32_t steps_ = 1000;
};

}  // namespace rayscope

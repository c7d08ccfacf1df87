#pragma once

#include <functional>

#include "compute/api_calls.hpp"
#include "compute/objects.hpp"
#include "measure/load.hpp"
#include "measure/summary.hpp"

namespace rayscope {

struct BenchPlan {
    Load load;
    int frames = 100;
    int warmup_frames = 10;

    /// Runs before each frame, with the share of the timed frames that have gone before, to move the camera or the
    /// scene.
    std::function<void(double)> advance;
};

/// Each is empty where the driver's times make no sense.
struct StageSummary {
    std::string_view name;
    bool on_host = false;
    std::optional<Summary> ms, queued_ms, submitted_ms;
};

struct BenchResult {
    std::vector<double> intervals;  ///< between completed frames, by the host's clock
    Summary frame_ms;               ///< of those
    std::vector<StageSummary> stages;
    std::optional<Summary> device_ms;   ///< from a frame's first event's start to its last event's end
    std::optional<double> stage_share;  ///< of that time, the median that the stages add up to
    std::optional<double> clock_ratio;  ///< the device's clock over the host's, if the run was long enough to tell
    double rays_per_frame = 0;
    uint64_t dropped_samples = 0;
    std::vector<ApiFunction> api;      ///< of the timed frames
    std::vector<ObjectCount> objects;  ///< with those created by the timed frames
    uint64_t device_bytes = 0;

    double mrays_per_s() const { return rays_per_frame / frame_ms.median / 1000; }
};

BenchResult run_bench(Renderer& renderer, const BenchPlan& plan);

}  // namespace rayscope

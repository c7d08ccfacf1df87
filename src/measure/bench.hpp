#pragma once

#include "compute/api_calls.hpp"
#include "measure/summary.hpp"
#include "render/renderer.hpp"

namespace rayscope {

struct BenchPlan {
    View view;
    DisplaySettings display;
    int samples = 1;  ///< a pixel and frame
    int frames = 100;
    int warmup_frames = 10;
};

struct StageSummary {
    std::string_view name;
    std::optional<Summary> ms;  ///< empty where the driver's times make no sense
    bool on_host = false;
};

struct BenchResult {
    Summary frame_ms;  ///< between completed frames, by the host's clock
    std::vector<StageSummary> stages;
    double rays_per_frame = 0;
    uint64_t dropped_samples = 0;
    std::vector<ApiFunction> api;  ///< of the timed frames

    double mrays_per_s() const { return rays_per_frame / frame_ms.median / 1000; }
};

/// Each frame uploads the camera, draws new samples and tone-maps.
BenchResult run_bench(Renderer& renderer, const BenchPlan& plan);

}  // namespace rayscope

#pragma once

#include "job/job.hpp"
#include "rayscope/rayscope.hpp"

namespace rayscope {

/// Runs one job after another on the same devices, with a progress bar. Once it has begun, a signal only asks it to
/// stop, so the caller must end with system::exit_if_stop_requested.
class JobRunner {
public:
    explicit JobRunner(std::vector<DeviceChoice> devices, bool prints_progress = false);

    JobResult run(Scene scene, RenderJob job);

private:
    JobResult run_in_batches(Scene scene, const RenderJob& job);
    JobResult run_one_by_one(Scene scene, RenderJob job);

    std::vector<DeviceChoice> devices_;
    bool prints_progress_;
    std::shared_ptr<BufferPool> buffer_pool_ = std::make_shared<BufferPool>();
    std::optional<api::Renderer> library_;
};

}  // namespace rayscope

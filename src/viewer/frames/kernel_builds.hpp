#pragma once

#include <future>
#include <stdexcept>

#include "viewer/frames/frame_queue.hpp"

namespace rayscope::viewer {

/// Kernels that a change of settings needs did not build. The message holds the compiler's log.
struct BuildFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Builds the kernels that a running renderer lacks, on another thread. Each question starts the build that it needs,
/// so the caller keeps asking until the answer is true. The destructor waits for the builds.
class KernelBuilds {
public:
    explicit KernelBuilds(const Renderer& renderer) : renderer_(renderer) {}

    /// Whether the renderer can switch from `current` to `wanted` without compiling. Throws a BuildFailure.
    bool are_ready(const FrameConfig& current, const FrameConfig& wanted);

    /// Whether the kernels for picking and for moving geometry have been built.
    bool are_ready_for_editing();

    /// Starts FrameReport::build_missing_kernels of a frame, unless another such build is running or has failed for the
    /// same method.
    void build_for_guide(std::function<void()> build, const FrameConfig& config);

    /// Throws a BuildFailure, once, if that build has failed.
    void check_guide();

    bool is_idle() const;

private:
    const Renderer& renderer_;
    FrameConfig building_for_;
    std::future<void> building_;
    std::shared_future<void> editing_;
    Method guide_method_;  ///< keeps the kernels' library alive while `guide_` builds
    bool has_guide_failed_ = false;
    std::future<void> guide_;
};

}  // namespace rayscope::viewer

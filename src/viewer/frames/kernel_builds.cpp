#include "viewer/frames/kernel_builds.hpp"

#include "core/error.hpp"
#include "viewer/background.hpp"

namespace rayscope::viewer {

bool KernelBuilds::are_ready(const FrameConfig& current, const FrameConfig& wanted) {
    if (use_same_kernels(current, wanted)) return true;
    if (!building_.valid() || !use_same_kernels(building_for_, wanted)) {
        if (building_.valid() && !is_ready(building_)) return false;
        building_for_ = wanted;
        // FrameQueue::configure sets the method first and then the view, and each step may need kernels of its own.
        building_ = in_background([this, wanted, view = current.view] {
            renderer_.prepare(wanted.side.method, view);
            renderer_.prepare(wanted.side.method, wanted.view);
        });
        // If the kernels exist already, this short wait lets the switch happen without skipping a frame.
        building_.wait_for(std::chrono::milliseconds(2));
    }
    if (!is_ready(building_)) return false;
    try {
        building_.get();
    } catch (const Error& error) {
        throw BuildFailure(error.what());
    }
    return true;
}

bool KernelBuilds::are_ready_for_editing() {
    if (!editing_.valid()) editing_ = in_background([this] { renderer_.prepare_for_editing(); });
    return is_ready(editing_);
}

void KernelBuilds::build_for_guide(std::function<void()> build, const FrameConfig& config) {
    if (guide_.valid() || (has_guide_failed_ && guide_method_ == config.side.method)) return;
    guide_method_ = config.side.method;
    has_guide_failed_ = false;
    guide_ = in_background(std::move(build));
}

void KernelBuilds::check_guide() {
    try {
        if (guide_.valid() && is_ready(guide_)) guide_.get();
    } catch (const Error& error) {
        has_guide_failed_ = true;
        throw BuildFailure(error.what());
    }
}

bool KernelBuilds::is_idle() const {
    return has_ended(building_) && has_ended(editing_) && has_ended(guide_);
}

}  // namespace rayscope::viewer

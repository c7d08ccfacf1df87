#include "viewer/frames/upgrades.hpp"

#include <utility>

#include "core/cancellation.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "viewer/background.hpp"

namespace rayscope::viewer {
namespace {

/// Collects a build that has ended. Returns false if it failed.
bool collect(std::future<void>& build, std::string_view what) try {
    if (build.valid() && is_ready(build)) build.get();
    return true;
} catch (const Cancelled&) {
    return false;
} catch (const std::exception& error) {
    log::warning(fmt::format("the viewer goes on without {}: {}", what, error.what()));
    return false;
}

}  // namespace

std::future<void> Upgrades::run(std::function<void()> build) {
    return in_background([this, work = std::move(build)] {
        const CancellationScope scope(&is_stopped_);
        work();
    });
}

FrameConfig Upgrades::available(FrameConfig wanted) {
    has_tree_failed_ |= !collect(tree_, "a better BVH");
    collect(kernels_, "specialised kernels");
    const Method& present = renderer_.method();
    Method& method = wanted.side.method;
    if (!renderer_.has_tree(method.strategy.builder)) method.strategy.builder = present.strategy.builder;
    if (present.strategy.kernels == Kernels::general && !has_specialised_ && method.kernels == present.kernels) {
        method.strategy.kernels = Kernels::general;
    }
    return wanted;
}

void Upgrades::start(const FrameConfig& wanted, bool is_at_rest) {
    const Builder builder = wanted.side.method.strategy.builder;
    if (!tree_.valid() && !has_tree_failed_) {
        if (!renderer_.has_tree(builder)) {
            tree_ = run([this, builder] { renderer_.prepare_tree(builder); });
        } else if (std::function<void()> repair = renderer_.tree_repair(is_at_rest)) {
            tree_ = run(std::move(repair));
        }
    }
    if (wanted.side.method.strategy.kernels == Kernels::general || std::exchange(has_started_kernels_, true)) return;
    kernels_ = run([this, wanted] {
        Method method = wanted.side.method;
        renderer_.kernels(method, wanted.view);
        has_specialised_ = true;
        // These spare the A/B switch a wait. But PoCL stops the frames while it compiles, which would be worse.
        if (renderer_.device().is_pocl()) return;
        for (size_t route = 0; route < names_of(CameraRoute{}).size(); ++route) {
            method.strategy.camera = static_cast<CameraRoute>(route);
            renderer_.kernels(method, wanted.view);
        }
    });
}

bool Upgrades::is_idle() const {
    return has_ended(tree_) && has_ended(kernels_);
}

}  // namespace rayscope::viewer

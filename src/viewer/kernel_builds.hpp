#pragma once

#include "render/renderer.hpp"
#include "viewer/background.hpp"
#include "viewer/history.hpp"

namespace rayscope::viewer {

/// Kernels that were asked for after the start did not build. The message has the compiler's log.
struct BuildFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// False may only mean that the renderer has to be asked.
bool need_the_same_kernels(const Workload& a, const Workload& b);

/// Builds, on another thread, the kernels that a renderer lacks. Destroying it waits for that.
class KernelBuilds {
public:
    explicit KernelBuilds(const Renderer& renderer) : renderer_(renderer) {}

    /// Whether the renderer can go from `current` to `wanted` at once. If not, ask again. Throws a BuildFailure.
    bool are_ready(const Workload& current, const Workload& wanted);

    /// Likewise, for picking and for moving things.
    bool are_ready_for_editing();

    bool is_idle() const;

private:
    const Renderer& renderer_;
    Workload building_for_;
    std::future<void> building_;
    std::shared_future<void> editing_;
};

}  // namespace rayscope::viewer

#pragma once

#include <atomic>
#include <future>

#include "render/renderer.hpp"
#include "viewer/frames/history.hpp"

namespace rayscope::viewer {

/// Makes a running renderer faster, on other threads, without changing its picture. A renderer starts with the BVH and
/// the kernels that it can have soonest. This builds the ones that the user asks for, and a new BVH when motion has
/// spoilt the old one. An upgrade that fails is logged and not tried again.
class Upgrades {
public:
    explicit Upgrades(Renderer& renderer) : renderer_(renderer) {}

    /// Stops the builds, and waits for them.
    ~Upgrades() { stop(); }
    Upgrades(const Upgrades&) = delete;
    Upgrades& operator=(const Upgrades&) = delete;

    /// Returns the config with the renderer's present builder and kernels in the place of those that are not ready.
    FrameConfig available(FrameConfig wanted);

    /// Starts the builds that `wanted` needs. `is_at_rest` says that the scene has not moved for a while.
    void start(const FrameConfig& wanted, bool is_at_rest);

    /// Makes the builds end as soon as they can.
    void stop() { is_stopped_ = true; }
    bool is_idle() const;

private:
    std::future<void> run(std::function<void()> build);

    Renderer& renderer_;
    std::atomic<bool> is_stopped_ = false;
    std::atomic<bool> has_specialised_ = false;
    bool has_tree_failed_ = false;
    bool has_started_kernels_ = false;
    std::future<void> tree_, kernels_;
};

}  // namespace rayscope::viewer

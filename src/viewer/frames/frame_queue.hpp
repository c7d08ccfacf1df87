#pragma once

#include <deque>
#include <memory>

#include "core/stopwatch.hpp"
#include "render/renderer.hpp"
#include "viewer/frames/history.hpp"
#include "viewer/present/swap_chain.hpp"

namespace rayscope::viewer {

/// Why a pixel is picked. If several picks wait for the same frame, the one that is latest in this list wins.
enum class PickPurpose { inspect, select, focus, orbit };

/// What the submitter of a frame needs to know about it when it has finished.
struct FrameTag {
    size_t side_index = 0;
    bool is_typical = true;  ///< false if it did less or other work than its side asks for, and so is not worth timing
    bool is_part_of_test = false;
    PickPurpose pick_purpose = PickPurpose::inspect;
};

struct FinishedFrame {
    FrameTag tag;
    FrameConfig config;
    FrameReport report;
    Stopwatch since_submit;   ///< started when the frame had its surface
    double frame_ms = 0;      ///< as FrameTiming::frame_ms
    double submit_ms = 0;     ///< the host's time to enqueue its commands
    double hand_over_ms = 0;  ///< the host's time to pass its surface to OpenCL and back to OpenGL
};

/// The frames that a renderer has in flight, each with the surface of the swap chain that it draws into.
///
/// Frame pacing works without ever waiting for the device. The window's thread submits frames until the queue is full,
/// sleeps in the window system's event wait, and polls for finished frames when it wakes. On a GPU the queue holds two
/// frames, so that the device has the next one ready while the host draws and handles input. On a CPU it holds one:
/// the device and the host share the cores, so a second frame would only delay the response to the mouse. A finished
/// frame does not wake the thread, so `polling_seconds` keeps each sleep to a small fraction of the frame's time.
class FrameQueue {
public:
    FrameQueue(std::shared_ptr<Renderer> renderer, std::shared_ptr<const Presentation> presentation, Present present);
    FrameQueue(const FrameQueue&) = delete;
    FrameQueue& operator=(const FrameQueue&) = delete;

    /// Waits for the frames in flight.
    ~FrameQueue();

    bool is_empty() const { return in_flight_.empty(); }
    bool is_full() const { return in_flight_.size() >= (prefers_latency_ ? 1 : capacity_); }

    /// While this is set, the queue holds one frame on a GPU too. During a drag, a second frame would show the same
    /// pose again, and would keep the GPU from drawing the window.
    void prefer_latency(bool prefers) { prefers_latency_ = prefers; }

    /// Sets what the following frames render. Kernels that are missing are built here, so ask KernelBuilds first.
    void configure(const FrameConfig& config);
    const FrameConfig& config() const { return config_; }

    /// Sets the size of the surfaces, which is the picture's size when dynamic resolution does not shrink it.
    void set_surface_size(ivec2 size) { surface_size_ = size; }

    /// Sends the scene's changes to the device. Returns false, and sends nothing, if they need a new renderer.
    bool update_scene(const Scene& scene, const SceneChanges& changes);

    /// Discards the accumulated samples.
    void restart() { renderer_->restart(); }

    /// Returns the samples per pixel that the film will have when the frames in flight have finished.
    int accumulated_samples() const { return static_cast<int>(renderer_->accumulated_samples()); }

    /// Enqueues a frame of the current config. Returns false if the swap chain has no free surface yet.
    bool submit(const FrameTag& tag, FrameRequest request);

    /// If the oldest frame in flight has finished, makes it the swap chain's picture and returns it.
    std::optional<FinishedFrame> poll();

    /// Returns how long the caller may sleep before it polls again.
    double polling_seconds() const;

    /// Whether a frame of the current config has been submitted, and the last one had these display settings.
    bool has_displayed(const DisplaySettings& display) const { return displayed_ == display; }

    /// Whether the whole image of `view` has been rendered, so that a region of it would have a picture around it.
    bool has_whole_image_of(const View& view) const { return whole_view_ == view; }

    /// Other threads may build kernels through this pointer at any time. One may also render with it while the queue is
    /// empty and left alone, if `take_config_from_renderer` is called afterwards.
    const std::shared_ptr<Renderer>& renderer() const { return renderer_; }
    void take_config_from_renderer();

    SwapChain& swap_chain() { return swap_chain_; }
    const SwapChain& swap_chain() const { return swap_chain_; }
    const std::vector<KernelMemory>& kernel_memory() const { return kernel_memory_; }

private:
    struct PendingFrame {
        FinishedFrame frame;  ///< without its report so far
        double submitted_at_ms = 0;
    };

    std::shared_ptr<const Presentation> presentation_;
    size_t capacity_;
    bool prefers_latency_ = false;
    SwapChain swap_chain_;
    std::shared_ptr<Renderer> renderer_;

    FrameConfig config_;
    ivec2 surface_size_{0};
    std::optional<DisplaySettings> displayed_;
    std::optional<View> whole_view_;
    std::vector<KernelMemory> kernel_memory_;

    std::deque<PendingFrame> in_flight_;
    Stopwatch clock_;
    double last_finished_at_ms_ = 0;
};

}  // namespace rayscope::viewer

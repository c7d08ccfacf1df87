#pragma once

#include <deque>
#include <future>
#include <memory>

#include "core/stopwatch.hpp"
#include "render/renderer.hpp"
#include "viewer/history.hpp"
#include "viewer/live_test.hpp"
#include "viewer/present/swap_chain.hpp"
#include "viewer/state.hpp"

namespace rayscope::viewer {

using Histories = std::array<History, side_names.size()>;

/// Keeps a renderer supplied with frames until the picture is finished, and collects them. It never waits for the
/// device, or for kernels to be built.
class FrameStream {
public:
    FrameStream(std::unique_ptr<Renderer> renderer, const Device& device, const Presentation& presentation,
                Screen& screen);

    /// Takes the frames that have completed. Returns whether there is a new picture.
    bool collect();

    /// Enqueues what `state` calls for. A window of 0x0 gets nothing.
    void submit(const State& state, ivec2 window_size);

    void restart() { wants_restart_ = true; }

    /// Starts an A/B test, or stops the one that runs, or puts away the one that is over.
    void toggle_test() { toggles_test_ = true; }
    const std::optional<LiveTest>& test() const { return test_; }
    bool is_testing() const { return test_ && test_->is_running(); }

    /// Whether `collect` or `submit` may have something to do, with no change of state.
    bool is_busy() const { return !in_flight_.empty() || is_held_up_ || is_testing(); }
    bool is_building_kernels() const { return building_.valid() || preparing_.valid(); }

    /// How long the caller may sleep while it is busy, without the device running dry for long.
    double polling_seconds() const;

    void draw() { swap_chain_.draw(screen_); }
    const Texture* picture() const { return swap_chain_.picture(); }
    ivec2 picture_size() const { return picture_size_; }
    uint32_t picture_samples() const { return picture_samples_; }
    const Histories& histories() const { return histories_; }
    const std::vector<KernelMemory>& kernel_memory() const { return kernel_memory_; }

private:
    struct Frame {
        Workload workload;
        size_t side = 0;
        bool is_typical = true;  ///< of its side, and so worth timing
        bool is_tested = false;
        double submitted_ms = 0;
        double submit_cost_ms = 0;
        double hand_over_ms = 0;
    };

    View view_for(const State& state, ivec2 window_size) const;
    bool configure(const Workload& workload);
    bool enqueue(Frame frame, int samples, const DisplaySettings& display);
    void steer_test(const Load& load, const Sides& sides);
    void advance_test();
    void record(const Frame& frame, FrameReport report);

    Screen& screen_;
    size_t max_in_flight_;
    SwapChain swap_chain_;
    std::unique_ptr<Renderer> renderer_;  ///< goes before the surfaces that its frames write to
    std::optional<LiveTest> test_;
    std::future<LiveTest::Preparation> preparing_;  ///< as `building_`
    std::future<void> building_;                    ///< while it is valid, another thread has the renderer

    std::optional<Workload> configured_;
    std::optional<DisplaySettings> displayed_;  ///< empty until a frame of this film has been submitted
    std::optional<View> shown_whole_;           ///< what lies around a region
    bool wants_restart_ = false;
    bool toggles_test_ = false;
    bool has_other_kernels_ = false;
    bool is_held_up_ = false;
    std::deque<Frame> in_flight_;

    Stopwatch clock_;
    double collected_ms_ = 0;
    ivec2 picture_size_{0};
    uint32_t picture_samples_ = 0;
    Histories histories_;
    std::vector<KernelMemory> kernel_memory_;
};

}  // namespace rayscope::viewer

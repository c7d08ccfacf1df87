#pragma once

#include <future>
#include <string>

#include "core/stopwatch.hpp"
#include "tuning/frame_workload.hpp"
#include "viewer/frames/frame_queue.hpp"

namespace rayscope::viewer {

/// Runs the experiment of `rayscope ab` on the frames that the window shows, so that it also measures presentation.
///
/// First another thread borrows the renderer, to check that both sides give the same image and to warm them up. Then
/// the test submits runs of a few frames, each of one side, in the order that the Experiment gives. A run starts only
/// when all frames of the previous one have finished, so that neither side is charged for the other's work.
class LiveTest {
public:
    LiveTest(FrameSettings settings, SidePair sides) : settings_(std::move(settings)), sides_(std::move(sides)) {}
    LiveTest(const LiveTest&) = delete;
    LiveTest& operator=(const LiveTest&) = delete;

    bool has_settings(const FrameSettings& settings, const SidePair& sides) const {
        return settings == settings_ && sides == sides_;
    }

    /// Takes the next step, if the device is ready for it. While the test is running or preparing, nothing else may
    /// submit to the queue.
    void advance(FrameQueue& queue);

    /// Records a finished frame that `advance` submitted.
    void record(const FinishedFrame& frame);

    /// Ends the test without a verdict.
    void fail(std::string reason);

    bool is_running() const { return failure_.empty() && !experiment_.is_complete(); }
    bool is_timing() const { return is_running() && frames_per_run_ > 0; }

    /// Whether the other thread has yet to return the renderer, which may be so even after the test has failed.
    bool is_preparing() const { return preparation_.valid(); }

    /// Whether destroying the test would not have to wait for that thread.
    bool is_idle() const;

    double progress() const { return experiment_.progress(); }

    /// The result of the runs so far.
    const std::optional<AbResult>& result() const { return result_; }

    /// Returns the verdict of a test that is over, or the reason why it has none.
    std::string conclusion() const;

private:
    struct Preparation {
        bool is_same_code = false;
        double frame_ms = 0;
    };

    Preparation prepare(Renderer& renderer) const;
    void finish_preparing();
    void submit_frames(FrameQueue& queue);

    FrameSettings settings_;
    SidePair sides_;
    Experiment experiment_{default_blocks, 0};
    bool is_same_code_ = false;
    size_t frames_per_run_ = 0;
    size_t warm_up_runs_ = sides_.size();  ///< still to come; they create each side's surfaces, and are not counted

    size_t submitted_in_run_ = 0;
    std::vector<std::vector<StageTime>> finished_in_run_;
    Stopwatch run_clock_;

    std::string failure_;
    std::optional<AbResult> result_;
    std::future<Preparation> preparation_;  ///< last, because its thread reads the members above
};

}  // namespace rayscope::viewer

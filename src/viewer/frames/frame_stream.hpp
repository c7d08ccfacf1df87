#pragma once

#include <memory>
#include <utility>

#include "viewer/frames/dynamic_resolution.hpp"
#include "viewer/frames/kernel_builds.hpp"
#include "viewer/frames/live_test.hpp"
#include "viewer/frames/upgrades.hpp"
#include "viewer/state.hpp"

namespace rayscope::viewer {

using Histories = std::array<History, side_names.size()>;

struct PickRequest {
    vec2 position{0};
    PickPurpose purpose = PickPurpose::inspect;
};

struct PickResult {
    PickPurpose purpose = PickPurpose::inspect;
    Picked picked;
};

/// Decides what each frame of one renderer is to be, from the State, until the picture has all its samples. During an
/// A/B test it leaves that to the LiveTest. Only its destructor ever waits for the device or for the compiler.
class FrameStream {
public:
    /// `scene_version` is the Document's version from which the renderer was built.
    FrameStream(std::shared_ptr<Renderer> renderer, uint64_t scene_version,
                std::shared_ptr<const Presentation> presentation, Present present);

    /// Submits the frames that `state` calls for, or none if the window has no pixels. While kernels that `state` needs
    /// are being built, the frames use the previous ones. Throws a BuildFailure.
    void submit(const State& state, ivec2 window_size);

    /// Takes in the frames that have finished, and returns whether there were any. `draw_ms` is OpenGL's time to draw
    /// the window, which is listed with their stages.
    bool collect(std::optional<double> draw_ms);

    /// Changes `state` back to the settings whose kernels are in use, after a build has failed or been cancelled.
    void revert_to_built_kernels(State& state) const;

    /// Whether the next `submit` could enqueue a frame. Sending edits at any other time would be wasted work.
    bool is_ready_for_edits();

    /// Sends the edits that the renderer has not seen yet. Returns false if they need a new renderer.
    bool send_edits(const Document& document);

    /// If this is false, the renderer's instances and materials are not those of the document.
    bool has_structure_of(const Document& document) const { return scene_version_ >= document.structure_version(); }

    /// Discards the accumulated samples before the next frame.
    void restart() {
        wants_restart_ = true;
        release_picture();
    }

    /// Asks what is seen at `position`, in coordinates from 0 to 1. The answer comes with a later frame.
    void pick(vec2 position, PickPurpose purpose);
    std::vector<PickResult> take_picks() { return std::exchange(pick_results_, {}); }

    /// Whether the answer to a pick other than for `inspect` has yet to come.
    bool owes_a_click() const { return owes_a_click_; }

    /// Starts an A/B test, or stops the one that is running, or dismisses the one that is over.
    void toggle_test() { wants_test_toggled_ = true; }
    const std::optional<LiveTest>& test() const { return test_; }

    /// What the last test found, even if it has been dismissed, for as long as the view and the sides stay the same.
    std::optional<Comparison> tested_ratio() const { return tested_ ? tested_->ratio : std::nullopt; }

    bool is_testing() const { return test_ && test_->is_running(); }
    bool is_preparing_test() const { return test_ && test_->is_preparing(); }

    /// Whether `collect` or `submit` may have more to do even if the state does not change.
    bool is_busy() const { return !queue_.is_empty() || must_submit_again_ || is_testing() || pick_request_; }

    /// Returns how long the caller may sleep while the stream is busy.
    double polling_seconds() const;

    bool shows_draft() const { return queue_.config().view.is_draft; }
    bool is_sampling() const { return is_sampling_; }
    bool is_building_kernels() const { return is_building_kernels_; }

    /// The first picture does not wait for a second frame to be set up either.
    void prefer_latency(bool prefers) { queue_.prefer_latency((prefers || !has_picture()) && !is_testing()); }

    void stop_upgrades() { upgrades_.stop(); }

    /// Frees most of the device memory of a stream that will get no more frames, unless its last ones still need it.
    void release_frame_buffers() {
        if (queue_.is_empty() && (!test_ || test_->is_idle())) queue_.renderer()->release_frame_buffers();
    }

    /// Whether the destructor would return at once.
    bool is_idle() const {
        return queue_.is_empty() && builds_.is_idle() && upgrades_.is_idle() && (!test_ || test_->is_idle());
    }

    /// These concern the newest finished frame.
    void draw(Screen& screen) { queue_.swap_chain().draw(screen); }
    bool has_picture() const { return picture_size() != ivec2(0); }
    ByteImage read_picture() const { return queue_.swap_chain().read_picture(); }
    ivec2 picture_size() const { return queue_.swap_chain().picture_size(); }
    uint32_t picture_samples() const { return held_samples_.value_or(picture_samples_); }

    const Histories& histories() const { return histories_; }
    const FrameQueue& queue() const { return queue_; }

private:
    struct Tested {
        FrameSettings settings;
        SidePair sides;
        std::optional<Comparison> ratio;
    };

    void release_picture();
    Denoiser denoiser_for(const State& state) const;
    View view_for(const State& state, ivec2 window_size) const;
    void start_or_stop_test(const FrameSettings& settings, const SidePair& sides);
    void keep_built_kernels(FrameConfig& config) const;
    void shrink_in_motion(FrameConfig& config, double target_ms);
    bool fill_queue(const State& state);
    void judge_network(const FrameReport& report);
    void record_timing(FinishedFrame frame, std::optional<double> draw_ms);

    FrameQueue queue_;  ///< first, because the threads of the next three members use its renderer
    KernelBuilds builds_;
    Upgrades upgrades_;
    std::optional<LiveTest> test_;
    std::optional<Tested> tested_;

    /// A test empties the film. So the picture from before it, which has this many samples, stays on the screen until
    /// the film has caught up or something changes.
    std::optional<uint32_t> held_samples_;
    size_t side_index_ = 0;
    DynamicResolution resolution_;
    Histories histories_;

    uint64_t scene_version_;
    Stopwatch since_scene_changed_;
    uint32_t picture_samples_ = 0;
    int slow_network_frames_;  ///< in a row
    std::optional<PickRequest> pick_request_;
    std::vector<PickResult> pick_results_;
    bool owes_a_click_ = false;
    bool wants_restart_ = false;
    bool wants_test_toggled_ = false;
    bool is_building_kernels_ = false;
    bool is_sampling_ = false;
    bool must_submit_again_ = true;  ///< the last `submit` could not enqueue the frames that the state asked for
};

}  // namespace rayscope::viewer

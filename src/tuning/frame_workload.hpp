#pragma once

#include "measure/workload.hpp"
#include "render/still.hpp"

/// Joins the renderer to the measuring code, neither of which knows the other.
namespace rayscope {

/// The frames that are timed. Each uploads the camera, adds new samples to the film and tone-maps it.
struct FrameSettings {
    View view;
    DisplaySettings display;
    int samples = 1;  ///< per pixel in each frame

    bool operator==(const FrameSettings&) const = default;
};

/// A renderer's frames, computed by one method. Every run starts from an empty film, and so gets the same samples.
class FrameWorkload final : public Workload {
public:
    FrameWorkload(Renderer& renderer, FrameSettings settings, Method method)
        : renderer_(renderer), settings_(std::move(settings)), method_(std::move(method)) {}

    void start_run() override;
    void submit() override;
    SubmissionTimes wait() override;
    Queue& queue() override { return renderer_.queue(); }

    /// The rays and the dropped samples of the last `frames` frames.
    StillTotals totals_of_last(size_t frames) const;

private:
    Renderer& renderer_;
    FrameSettings settings_;
    Method method_;
    std::vector<StillTotals> frame_totals_;  ///< since the run started
};

/// Throws an Error unless the two methods give the same image.
void check_same_image(Renderer& renderer, const FrameSettings& settings, const Method& a, const Method& b);

/// Whether the two methods would send the same code and the same commands to the device.
bool are_same_code(const Renderer& renderer, const View& view, const Method& a, const Method& b);

/// An A/B test of two methods.
AbResult compare_methods(Renderer& renderer, const FrameSettings& settings, const Method& a, const Method& b,
                         const AbPlan& plan, const Progress& progress = {});

}  // namespace rayscope

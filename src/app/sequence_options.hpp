#pragma once

#include "app/scene_options.hpp"
#include "job/job.hpp"

namespace rayscope {

/// `--frames`, `--fps`, `--turntable` and `--shutter`.
class SequenceOptions {
public:
    void declare(Arguments& arguments);

    /// Throws a UsageError for a combination that means nothing. The views of a video have a rate too.
    void check(bool makes_video) const;

    bool is_given() const { return has_frames_ || turntable_seconds_; }
    bool is_turntable() const { return turntable_seconds_.has_value(); }
    bool blurs() const { return shutter_ > 0; }
    double fps() const { return fps_.value_or(FrameRange().fps); }

    /// The first and the last frame, if those do not depend on the scene.
    std::optional<std::pair<int64_t, int64_t>> frames() const;

    /// Gives the job its frames. `scene` must be from `options.load`.
    void plan(const SceneOptions& options, Scene& scene, RenderJob& job) const;

private:
    FrameRange range() const { return {frames_, fps(), 0, turntable_seconds_}; }

    bool has_frames_ = false;
    std::optional<std::pair<int64_t, int64_t>> frames_;
    std::optional<double> fps_, turntable_seconds_;
    double shutter_ = 0;
};

}  // namespace rayscope

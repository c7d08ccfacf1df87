#include "app/sequence_options.hpp"

#include "core/parse.hpp"
#include "scene/staging.hpp"

namespace rayscope {

void SequenceOptions::declare(Arguments& arguments) {
    const auto read_frames = [this](const std::string& text) {
        has_frames_ = true;
        frames_.reset();
        if (text.find('-') != text.npos) {
            frames_ = parse_range(text, FrameRange::last_number);
        } else if (text != "all") {
            frames_ = {0, parse_integer(text, 1, FrameRange::last_number + 1) - 1};
        }
    };
    arguments.option("--frames", "all|COUNT|FIRST-LAST",
                     "Render a sequence; each frame's number, from 0, replaces the #### in the file's name",
                     read_frames);
    arguments.option("--turntable", "SECONDS", "Render a loop in which the model turns once, under fixed lights",
                     [this](auto& text) { turntable_seconds_ = parse_number(text, 0.001, 1e4); });
    arguments.option("--fps", "N", fmt::format("Frames per second. Default: {}", FrameRange().fps),
                     [this](auto& text) { fps_ = parse_number(text, 0.001, 1e6); });
    arguments.option("--shutter", "FRACTION", "Blur the motion over this much of each frame's time, such as 0.5",
                     [this](auto& text) { shutter_ = parse_number(text, 0, 1); });
}

void SequenceOptions::check(bool makes_video) const {
    if (fps_ && !is_given() && !makes_video) throw UsageError("--fps needs --frames or --turntable");
    if (blurs() && !is_given()) throw UsageError("--shutter needs --frames or --turntable");
    if (turntable_seconds_ > FrameRange::last_number / fps())
        throw UsageError("--turntable: it would go past frame {}", FrameRange::last_number);
}

std::optional<std::pair<int64_t, int64_t>> SequenceOptions::frames() const {
    return is_turntable() && !frames_ ? std::pair<int64_t, int64_t>(0, range().loop_frames() - 1) : frames_;
}

void SequenceOptions::plan(const SceneOptions& options, Scene& scene, RenderJob& job) const {
    if (!is_given()) return;
    FrameRange all = range();
    job.seconds = all.start_seconds = options.time.seconds.value_or(0);
    if (blurs()) {
        job.shutter = shutter_;
        job.load_recipe["shutter"] = fmt::format("{} of 1/{} s", shutter_, fps());
        // The guide would have to be trained for each moment.
        job.view.trace.guiding = options.guiding().value_or(false);
    }
    if (is_turntable()) {
        const Turntable turntable(scene);
        const double period = all.loop_frames() / all.fps;
        job.view.camera = scene.cameras[0] = options.orbit_start(scene, job.names.model);
        job.view.size = view_of(scene).size;
        job.is_loop = true;
        job.movers = {turntable.instances(), {}};
        job.pose = [=, start = *job.seconds](Scene& posed, float seconds) {
            turntable.turn((seconds - start) / period, posed);
        };
        job.load_recipe["turntable"] = fmt::format("{} s from {} s", period, all.start_seconds);
    }
    plan_sequence(scene, all, job);
}

}  // namespace rayscope

#include "app/pictures/frames.hpp"

#include "app/values.hpp"
#include "scene/animation.hpp"

namespace rayscope {
namespace {

constexpr int last_frame_number = 999'999;
constexpr double default_fps = 24;

std::filesystem::path numbered(std::filesystem::path pattern, int frame) {
    std::string stem = pattern.stem().string();
    if (stem.find('#') == stem.npos) stem += "-####";
    const size_t end = stem.rfind('#') + 1, begin = stem.find_last_not_of('#', end - 1) + 1;
    stem.replace(begin, end - begin, fmt::format("{:0{}}", frame, end - begin));
    return pattern.replace_filename(stem + pattern.extension().string());
}

}  // namespace

void FrameOptions::declare(Arguments& arguments) {
    arguments.option("--frames", "all|COUNT|FIRST-LAST", "A sequence, numbered from 0 at the #### in the file's name",
                     [this](const std::string& text) {
                         is_sequence_ = true;
                         range_.reset();
                         if (text.find('-') != text.npos) {
                             range_ = parse_range(text, last_frame_number);
                         } else if (text != "all") {
                             range_ = {0, parse_integer(text, 1, last_frame_number + 1) - 1};
                         }
                     });
    arguments.option("--fps", "N", fmt::format("Frames a second. Default: {}", default_fps),
                     [this](auto& text) { fps_ = parse_number(text, 0.001, 1e6); });
}

void FrameOptions::check() const {
    if (fps_ && !is_sequence_) throw UsageError("--fps needs --frames");
}

std::vector<Shot> FrameOptions::shots(const Scene& scene, const std::filesystem::path& pattern,
                                      double start_seconds) const {
    if (duration_of(scene) == 0) throw UsageError("--frames: the scene has no animation and no camera path");
    const double fps = fps_.value_or(default_fps);
    // A duration is a float, and may fall just short of its last frame.
    const double length = std::max(0.0, duration_of(scene) * (1 + 1e-6) - start_seconds) * fps;
    if (!range_ && length > last_frame_number) {
        throw UsageError("--frames: all would go past frame {}", last_frame_number);
    }
    const auto [first, last] = range_ ? *range_ : std::pair<int64_t, int64_t>(0, length);
    std::vector<Shot> shots;
    for (int frame = first; frame <= last; ++frame) {
        shots.push_back({numbered(pattern, frame), start_seconds + frame / fps, frame});
    }
    return shots;
}

}  // namespace rayscope

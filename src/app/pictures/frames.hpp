#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "app/arguments.hpp"
#include "scene/scene.hpp"

namespace rayscope {

/// One image file to render.
struct Shot {
    std::filesystem::path file;
    std::optional<float> seconds;
    std::optional<int> frame;  ///< its number in a sequence
};

/// `--frames` and `--fps`.
class FrameOptions {
public:
    void declare(Arguments& arguments);

    bool is_sequence() const { return is_sequence_; }

    /// Throws a UsageError if `--fps` came alone.
    void check() const;

    /// The number takes the place of the last run of # in the file's name, or else goes before the extension.
    std::vector<Shot> shots(const Scene& scene, const std::filesystem::path& pattern, double start_seconds) const;

private:
    bool is_sequence_ = false;
    std::optional<std::pair<int64_t, int64_t>> range_;  ///< without it, all
    std::optional<double> fps_;
};

}  // namespace rayscope

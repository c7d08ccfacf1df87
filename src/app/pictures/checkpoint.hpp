#pragma once

#include "app/pictures/picture.hpp"
#include "core/stopwatch.hpp"

namespace rayscope {

struct CheckpointOptions {
    std::optional<std::filesystem::path> file;
    std::optional<double> interval_seconds;

    void declare(Arguments& arguments);
};

/// The file in which a render keeps the picture that it is working on. Without a file, it does nothing.
class Checkpoint {
public:
    /// Reads the file if it is there. `sequence` tells the frames of one command from those of any other.
    Checkpoint(CheckpointOptions options, Recipe sequence);

    /// Of the saved picture, if that is one of a sequence.
    std::optional<int> saved_frame() const { return saved_frame_; }

    /// Hands over the saved layers, if any. Throws unless they are some of the `wanted` samples of `recipe`.
    std::map<Layer, Tally> resume(Recipe recipe, const SampleSet& wanted);

    bool is_due() const;

    /// Only warns of a failure, since the render may yet finish.
    void save(const Picture& picture, std::optional<int> frame);

private:
    CheckpointOptions options_;
    Recipe sequence_;
    std::optional<Picture> saved_;
    std::optional<int> saved_frame_;
    Stopwatch since_saving_;
};

}  // namespace rayscope

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "render/still.hpp"

/// Copies of a film on the host, which know which samples they hold, and so can be added to each other.
namespace rayscope {

/// A set of indices into a pixel's sequence of samples.
class SampleSet {
public:
    struct Run {
        uint32_t first = 0;
        uint32_t end = 0;  ///< one past the last index

        uint32_t size() const { return end - first; }
        bool operator==(const Run&) const = default;
    };

    SampleSet() = default;
    SampleSet(uint32_t first, uint32_t count);

    /// The runs are in rising order, with a gap between each two.
    const std::vector<Run>& runs() const { return runs_; }
    bool empty() const { return runs_.empty(); }
    uint32_t size() const;

    void add(const SampleSet& other);
    SampleSet without(const SampleSet& other) const;
    SampleSet shared_with(const SampleSet& other) const { return without(without(other)); }

    /// Removes and returns the lowest `count` indices, or all of them if there are fewer.
    SampleSet take(uint32_t count);

    /// Such as "0-15,20,32-47".
    std::string text() const;

    bool operator==(const SampleSet&) const = default;

private:
    std::vector<Run> runs_;
};

/// Divides the samples so that workers of these speeds finish as soon as possible. A worker of speed 0 gets none, and
/// at least one speed must be above 0.
std::vector<SampleSet> split_by_speed(SampleSet samples, std::span<const double> speeds);

/// One layer of a film: the mean of some of each pixel's samples.
struct FilmSnapshot {
    SampleSet samples;
    LayerImage image;

    /// `more` must hold other samples of the same picture.
    void add(FilmSnapshot more);

    bool has_dropped_samples() const;

    /// How many samples each pixel's mean holds, in its RGB.
    FloatImage sample_counts() const;
    double mean_sample_count() const;
};

/// The snapshots of a picture's layers. None of them is empty.
using LayerSnapshots = std::map<Layer, FilmSnapshot>;

void add_snapshots(LayerSnapshots& sum, LayerSnapshots more);

}  // namespace rayscope

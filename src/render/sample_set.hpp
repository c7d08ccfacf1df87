#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace rayscope {

/// Indices into a pixel's sequence of samples.
class SampleSet {
public:
    struct Run {
        uint32_t first = 0;
        uint32_t end = 0;  ///< past the last

        uint32_t size() const { return end - first; }
        bool operator==(const Run&) const = default;
    };

    SampleSet() = default;
    SampleSet(uint32_t first, uint32_t count);

    /// They rise, and no two touch.
    const std::vector<Run>& runs() const { return runs_; }
    bool empty() const { return runs_.empty(); }
    uint32_t size() const;

    void add(const SampleSet& other);
    SampleSet without(const SampleSet& other) const;
    SampleSet shared_with(const SampleSet& other) const { return without(without(other)); }

    /// Removes and returns the lowest `count`, or all if there are fewer.
    SampleSet take(uint32_t count);

    /// Such as "0-15,20,32-47".
    std::string text() const;

    bool operator==(const SampleSet&) const = default;

private:
    std::vector<Run> runs_;
};

/// Shares with which workers of these speeds finish soonest. One of speed 0 gets none, and one must have more.
std::vector<SampleSet> split_by_speed(SampleSet samples, std::span<const double> speeds);

}  // namespace rayscope

#pragma once

#include <vector>

#include "render/interface.hpp"
#include "shared/frame.h"

/// Divides a frame's work into waves, and gives each launch its shape. This is where the `workgroup` and `region`
/// strategies take effect. A wave is a set of paths that go through the passes together. Its size is bounded, which
/// bounds the memory for paths.
namespace rayscope {

/// The largest number of paths in a wave.
uint32_t wave_capacity(const Device& device);

/// Sizes a GPU's waves by their measured time, because a driver resets a GPU whose launch takes too long. An integrated
/// GPU starts with small waves, and its waves for a cheap view stay small enough for the costliest view so far.
///
/// A launch also takes long while other programs use the GPU, and smaller waves would then only wait more often. So the
/// waves of a discrete GPU always have enough paths to fill it, and they grow back once its launches are short.
class WaveLimit {
public:
    explicit WaveLimit(const Device& device);

    uint32_t paths() const { return paths_; }

    /// Takes the size of a frame's largest wave, and the time of the longest launch in its waves.
    void record(size_t paths, double longest_launch_ms);

private:
    bool is_integrated_;
    uint32_t ceiling_, floor_, paths_;
};

/// A launch with a work-item for each pixel of a rectangle, and possibly for more pixels around it.
struct PixelLaunch {
    Range range;
    glm::uvec2 shift{0};  ///< from a work-item's global id to its pixel in the image
};

struct WaveLaunch {
    gpu::Wave wave{};
    Range pixels;              ///< a work-item for each pixel, and in the third dimension for each sample of each view
    Range paths;               ///< a work-item for each path, in one dimension
    uint32_t camera_rays = 0;  ///< the number of paths whose pixels are in the region
};

gpu::Rect pack_rect(const Region& region);

/// Where `region` is in a buffer that holds the pixels of `bounds` row by row.
Rectangle rectangle_in(const Region& bounds, const Region& region, size_t pixel_bytes);

/// The part of the image that the film's buffers hold.
Region film_bounds(const View& view, const Strategy& strategy);

PixelLaunch launch_over_region(const View& view, const Strategy& strategy);

/// Divides some samples of the view's region into waves of at most `capacity` paths. Each pixel gets its samples in
/// order. A wave holds all the views of a batch.
std::vector<WaveLaunch> plan_waves(const View& view, const Strategy& strategy, uint32_t capacity, uint32_t first_sample,
                                   uint32_t samples);

inline constexpr ivec2 tile_size(TILE_WIDTH, TILE_HEIGHT);

/// The tiles of the image that a region touches, measured in tiles.
Region tiles_over(const Region& region);

/// The size of a list of tiles that are scattered over the image.
struct ActiveTiles {
    uint32_t count = 0;
    uint32_t pixels = 0;  ///< of the region that they hold
};

/// A sparse wave lays its tiles out in rows of this many. The list must be padded with NONE to fill the last row.
inline constexpr int tiles_across_sparse_wave = 4;

/// As plan_waves, for such a list.
std::vector<WaveLaunch> plan_sparse_waves(ActiveTiles tiles, const Strategy& strategy, uint32_t capacity,
                                          uint32_t first_sample, uint32_t samples);

/// The launch for a kernel that calls trace_stream. It has just enough work-items to fill the device, and they share
/// the rays among themselves.
Range stream_range(const Device& device, const Strategy& strategy, size_t max_rays);

/// A launch of a single work-item.
inline constexpr Range one_work_item;

}  // namespace rayscope

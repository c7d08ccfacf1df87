#pragma once

#include "render/frame.hpp"
#include "render/tracer.hpp"

namespace rayscope {

/// The sums of each pixel's samples, and the way from them to a picture.
class Film {
public:
    /// `kernels` are the renderer's current ones.
    Film(const Context& context, const FrameKernels& kernels, Queue& queue);

    /// Empties it. Buffers are made anew only to grow.
    void reset(const View& view);

    /// Each pixel must be in one wave of each sample, with the samples in order and none left out.
    void accumulate(const gpu::View& view, const WaveLaunch& launch, const WaveOutput& output);
    uint32_t samples() const { return samples_; }

    const Memory& sums() const { return sums_; }
    const Memory& shown_sums() const { return shown_; }
    const Memory& dropped() const { return dropped_; }

    /// In those buffers, or NONE if the pixel has no samples.
    uint32_t place_of(ivec2 pixel) const;

    /// Shows and reads these in place of its own sums, until it gets more samples.
    void stand_in(const Memory& sums) { shown_ = sums; }

    /// The target gets the whole image. Around a region it keeps what was last shown there, and its exposure.
    void show(const DisplaySettings& settings, const FrameTarget& target);

    /// Fills an empty film of a whole image, as if with one sample. `dropped` may be empty.
    void load(const FloatImage& radiance, std::span<const uint32_t> dropped);

    /// Of the region. All wait for the queue.
    std::vector<uint32_t> read_dropped();
    FloatImage read_radiance();
    ByteImage read_picture(const DisplaySettings& settings);

    /// A gpu::Totals.
    const Memory& totals() const { return totals_; }

private:
    void reserve(Memory& buffer, ivec2 size, size_t pixel_bytes);
    Rectangle region_in(const Region& window, size_t pixel_bytes) const;
    gpu::Display pack_display(const DisplaySettings& settings) const;
    void meter(const DisplaySettings& settings);
    void tone_map(const DisplaySettings& settings, Kernel& kernel, const Memory& target);
    void tone_map_into_picture(const DisplaySettings& settings);

    const Context& context_;
    const FrameKernels& kernels_;
    Queue& queue_;
    Memory totals_, cells_, typical_, sums_, shown_, dropped_;
    Memory picture_, cropped_picture_;  ///< of the whole image, and of the film's window where that is less
    View view_;
    Region window_;  ///< what `sums_` and `dropped_` hold
    uint32_t samples_ = 0;
    std::optional<DisplaySettings> whole_shown_;  ///< how the whole image was last shown, at this size
};

}  // namespace rayscope

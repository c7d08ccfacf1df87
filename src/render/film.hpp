#pragma once

#include "render/frame.hpp"
#include "render/tracer.hpp"

namespace rayscope {

/// The sums of each pixel's samples, and the way from them to a picture.
class Film {
public:
    Film(const Context& context, KernelLibrary& kernels, Queue& queue);

    /// Builds the film's program ahead of the film.
    static void prepare(KernelLibrary& kernels);

    /// Empties it. Buffers are made anew only to grow.
    void reset(ivec2 size, Layer layer);

    /// Each pixel must be in one wave of each sample, with the samples in order and none left out.
    void accumulate(const gpu::View& view, const gpu::Wave& wave, uint32_t first_sample, const WaveOutput& output);
    uint32_t samples() const { return samples_; }

    void show(const DisplaySettings& settings, const FrameTarget& target);

    /// Waits for the queue.
    FloatImage read_radiance();

    /// A gpu::Totals.
    const Memory& totals() const { return totals_; }

private:
    size_t pixel_count() const { return static_cast<size_t>(size_.x) * size_.y; }

    const Context& context_;
    Queue& queue_;
    Kernel &accumulate_, &meter_cells_, &meter_picture_, &show_in_buffer_;
    Kernel* show_in_image_;
    Memory totals_, cells_, typical_, sums_, dropped_, pixels_;
    ivec2 size_{0};
    Layer layer_ = Layer::picture;
    uint32_t samples_ = 0;
};

}  // namespace rayscope

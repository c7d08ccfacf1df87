#pragma once

#include <memory>

#include "render/interface.hpp"

namespace rayscope {

class FrameState;

/// The part of an image that the network must see in order to denoise `region` as it would in the whole image.
Region with_denoiser_margin(const Region& region, ivec2 image_size);

/// Denoises and tone-maps a film that is on the host, with the same kernels as a renderer. It needs no scene.
class PostProcessor {
public:
    explicit PostProcessor(const Context& context);

    /// Uses the kernels of a renderer, which may be edited ones.
    explicit PostProcessor(std::shared_ptr<KernelLibrary> kernels);
    ~PostProcessor();

    const std::shared_ptr<KernelLibrary>& kernels() const { return kernels_; }

    /// `film` must have features, and holds the means of this many samples. A picture with more pixels than a square
    /// of `tile_side` is denoised in tiles, which give the same result. By default the side suits the device's memory.
    FloatImage denoise(const LayerImage& film, uint32_t samples, std::optional<int> tile_side = {});

    ByteImage tone_map(const LayerImage& image, Layer layer, const DisplaySettings& display);

private:
    std::shared_ptr<KernelLibrary> kernels_;
    std::unique_ptr<FrameState> frame_;
};

}  // namespace rayscope

#pragma once

#include "render/film.hpp"
#include "shared/denoiser.h"

namespace rayscope {

/// Keeps a filtered picture beside the film. It takes one sample a pixel at a time, and carries their light over from
/// one view to the next.
class Denoiser {
public:
    /// `kernels` are the renderer's current ones.
    Denoiser(const Context& context, const DeviceScene& scene, const FrameKernels& kernels, Queue& queue);

    void forget();

    /// What has changed since the last step.
    void note_new_view();
    void note_new_scene();

    /// A step takes the waves that make up one sample of the whole image.
    void begin_step(const View& view);
    void add(const gpu::View& view, const WaveLaunch& launch, const WaveOutput& output, bool has_moved);
    void end_step();

    /// To show in place of the film's sums, of which they hold `film_share`. They last until the next step.
    const Memory& sums_for(const Film& film, float film_share);

private:
    /// What a step leaves for the next.
    struct Past {
        Memory guides, moments, picture;
    };

    void reserve(ivec2 size);
    void launch_over_image(std::string_view label, const Kernel& kernel);

    const Context& context_;
    const DeviceScene& scene_;
    const FrameKernels& kernels_;
    Queue& queue_;
    gpu::DenoiserStep step_{};
    Past now_, before_;
    Memory colors_, motions_, light_, spare_;
};

}  // namespace rayscope

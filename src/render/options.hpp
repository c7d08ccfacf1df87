#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/files.hpp"
#include "scene/animation.hpp"

namespace rayscope {

struct RenderOptions {
    /// A folder laid out like kernels/, whose files replace the embedded ones.
    std::optional<std::filesystem::path> kernel_folder;

    /// What was read of that folder earlier, to use whatever it holds now.
    std::optional<TextFiles> kernel_texts;

    /// Builds all `camera` variants at the start, so that switching between them never stalls.
    bool switchable_camera = true;

    /// Compiles every feature, used or not: slower kernels, but one build serves all scenes.
    bool all_features = false;

    /// Instances are copied into one BVH, which traces faster, until the copies add this many triangles.
    uint64_t copied_triangles = 500'000;

    /// Textures are scaled down to fit this. By default, half of the device's memory.
    std::optional<uint64_t> texture_bytes;

    /// With these, even if they are none, the renderer keeps on the host what it needs to follow the scene's changes.
    std::optional<Movers> movers;

    /// Builds the denoiser's kernels at the start.
    bool denoises = false;
};

}  // namespace rayscope

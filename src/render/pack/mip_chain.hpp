#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <span>

#include "scene/scene.hpp"
#include "shared/materials.h"

/// Makes the mip levels of one image, in the form that geometry/texture.h reads. The device makes most levels. The host
/// makes those of an image that is scaled down or has a coverage.
namespace rayscope {

/// Says how much of a surface is present at each texel. It comes from the opacity texture of the surface's material.
struct Coverage {
    uint32_t image = 0;
    int channel = 3;
    std::optional<float> threshold;  ///< with a mask, the texel's value from which the surface is present
    bool repeats_u = true, repeats_v = true;

    auto operator<=>(const Coverage&) const = default;
};

/// An image with its mip levels. An image that is used both as colour and as data has two, because the levels of a
/// colour are averaged in linear light. A colour also has one for each coverage, by which its texels are weighted.
struct MipChain {
    uint32_t image = 0;
    bool is_color = false;
    std::optional<Coverage> coverage;

    auto operator<=>(const MipChain&) const = default;
};

/// Where a MipChain is in `texels`. It starts with a list of its levels' offsets. The levels follow, smallest first.
struct ChainLocation {
    uint32_t level_list = 0;
    ivec2 size{0};            ///< of its largest level
    bool has_levels = false;  ///< if not, only the largest level is stored, and the whole list refers to that
};

/// The chain that the material's texture in this slot reads.
MipChain chain_for(const Material& material, TextureSlot slot);

/// Whether the chain would be different without its coverage.
bool coverage_matters(const Scene& scene, const MipChain& chain);

/// The size of the image's largest level that has no side longer than `longest_side`.
ivec2 size_within(const TextureImage& image, int longest_side);

uint64_t chain_words(const TextureImage& image, const ChainLocation& location);

/// The bits of gpu::Texture::flags that say how the image's texels are stored.
uint32_t format_flags(const TextureImage& image, bool is_color);

/// Is given bytes of the array `texels`, and the index of their first word.
using TexelSink = std::function<void(size_t first_word, std::span<const std::byte>)>;

/// Passes the chain's bytes to `write` in ascending pieces, so that the image is never copied as a whole. Returns the
/// steps by which the device has to make the levels that were left out.
std::vector<gpu::MipStep> write_chain(const Scene& scene, const MipChain& chain, const ChainLocation& location,
                                      const TexelSink& write);

}  // namespace rayscope

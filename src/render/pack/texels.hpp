#pragma once

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "image/image.hpp"

namespace rayscope {

/// An image with its mip levels. Those of colour are averaged as light, not as sRGB codes.
struct MipChain {
    uint32_t image = 0;
    bool is_color = false;

    auto operator<=>(const MipChain&) const = default;
};

struct ChainPlace {
    uint32_t level_list = 0;  ///< where the offsets of its levels start
    ivec2 size{0};
};

struct PackedTexels {
    std::vector<uint32_t> words;
    std::map<MipChain, ChainPlace> places;
    std::optional<std::string> warning;
};

/// Halves the largest images until all fit in `budget` bytes.
PackedTexels pack_texels(std::span<const ByteImage> images, std::span<const MipChain> chains, uint64_t budget);

}  // namespace rayscope

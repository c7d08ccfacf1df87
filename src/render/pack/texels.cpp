#include "render/pack/texels.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>

#include "core/parallel.hpp"

namespace rayscope {
namespace {

/// Between a channel's codes and values that can be averaged.
class Coding {
public:
    explicit Coding(bool is_srgb) {
        for (size_t i = 0; i < values_.size(); ++i) {
            const float code = static_cast<float>(i) / 255;
            values_[i] = is_srgb ? srgb_to_linear(code) : code;
        }
        for (size_t i = 0; i < codes_.size(); ++i) {
            const float value = (static_cast<float>(i) + 0.5f) / steps;
            codes_[i] = std::lround(255 * (is_srgb ? linear_to_srgb(value) : value));
        }
    }
    float value(uint8_t code) const { return values_[code]; }
    uint8_t code(float value) const { return codes_[static_cast<size_t>(value * steps)]; }

private:
    static constexpr int steps = 1 << 14;
    std::array<float, 256> values_{};
    std::array<uint8_t, steps + 1> codes_{};
};

ivec2 halved(ivec2 size) {
    return glm::max(size / 2, 1);
}

ByteImage next_level(const ByteImage& image, bool is_color) {
    static const Coding plain(false), srgb(true);
    const Coding& rgb = is_color ? srgb : plain;
    const ivec2 from(image.width, image.height), to = halved(from);
    ByteImage result(to.x, to.y);
    parallel_chunks(to.y, 64, [&](size_t first_row, size_t end_row) {
        for (ivec2 place(0, first_row); place.y < static_cast<int>(end_row); ++place.y) {
            for (place.x = 0; place.x < to.x; ++place.x) {
                const ivec2 begin = place * from / to, end = (place + 1) * from / to;
                vec4 sum(0);
                for (int y = begin.y; y < end.y; ++y) {
                    for (int x = begin.x; x < end.x; ++x) {
                        const auto texel = image.at(x, y);
                        sum += vec4(rgb.value(texel.r), rgb.value(texel.g), rgb.value(texel.b), plain.value(texel.a));
                    }
                }
                sum /= static_cast<float>((end.x - begin.x) * (end.y - begin.y));
                result.at(place.x, place.y) = {rgb.code(sum.r), rgb.code(sum.g), rgb.code(sum.b), plain.code(sum.a)};
            }
        }
    });
    return result;
}

ivec2 fitted_size(const ByteImage& image, int longest_side) {
    ivec2 size(image.width, image.height);
    while (std::max(size.x, size.y) > longest_side) size = halved(size);
    return size;
}

int level_count(ivec2 size) {
    return std::bit_width(static_cast<unsigned>(size.x | size.y));
}

uint64_t words_for(ivec2 size) {
    uint64_t words = 0;
    for (int level = level_count(size); level > 0; --level, size = halved(size)) words += 1 + size.x * size.y;
    return words;
}

void fill_chain(const ByteImage& image, bool is_color, ChainPlace place, std::span<uint32_t> words) {
    const int levels = level_count(place.size);
    uint32_t next = place.level_list + levels;
    ByteImage smaller;
    const ByteImage* current = &image;
    for (int level = 0; level < levels; current = &smaller) {
        if (current->width <= place.size.x && current->height <= place.size.y) {
            words[place.level_list + level++] = next;
            std::memcpy(&words[next], current->pixels.data(), std::span(current->pixels).size_bytes());
            next += current->pixels.size();
        }
        smaller = next_level(*current, is_color);
    }
}

}  // namespace

PackedTexels pack_texels(std::span<const ByteImage> images, std::span<const MipChain> chains, uint64_t budget) {
    const auto bytes_at = [&](int longest_side) {
        uint64_t words = 0;
        for (const MipChain& chain : chains) words += words_for(fitted_size(images[chain.image], longest_side));
        return words * sizeof(uint32_t);
    };
    budget = std::min<uint64_t>(budget, sizeof(uint32_t) * std::numeric_limits<uint32_t>::max());
    int longest_side = max_image_side;
    while (longest_side > 1 && bytes_at(longest_side) > budget) longest_side /= 2;

    PackedTexels packed;
    if (longest_side < max_image_side) {
        packed.warning = fmt::format(
            "the textures need {} MiB and the device has {} MiB for them, so they were scaled "
            "down to at most {} pixels a side",
            bytes_at(max_image_side) >> 20, budget >> 20, longest_side);
    }
    uint32_t next = 0;
    for (const MipChain& chain : chains) {
        const ivec2 size = fitted_size(images[chain.image], longest_side);
        packed.places[chain] = {next, size};
        next += words_for(size);
    }
    packed.words.resize(next);
    parallel_for(chains.size(), [&](size_t i) {
        fill_chain(images[chains[i].image], chains[i].is_color, packed.places.at(chains[i]), packed.words);
    });
    return packed;
}

}  // namespace rayscope

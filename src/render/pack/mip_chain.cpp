// The colour of a clear texel is arbitrary, and must never show. Two steps see to that, in the manner of the pull-push
// algorithm (Gortler et al. 1996, "The Lumigraph"):
//
// - Pull: each smaller level is a mean in which the texels are weighted by their coverage.
// - Push: a bilinear lookup beside an edge also reads clear texels. So in every level, each clear texel gets the colour
//   of its visible neighbours, or if it has none, that of the next smaller level.
//
// The kernels therefore filter these textures like any other, at no extra cost.

#include "render/pack/mip_chain.hpp"

#include <array>
#include <bit>

#include "image/color.hpp"

namespace rayscope {
namespace {

using ByteSink = std::function<void(std::span<const std::byte>)>;

/// Converts between stored pixels and linear values, which can be averaged.
template <class Pixel>
class Coding {
public:
    explicit Coding(bool is_color) : is_srgb_(is_color && !std::is_same_v<Pixel, vec4>) {}

    vec4 decode(Pixel pixel) const { return applied(srgb_to_linear, vec4(pixel) / full_scale<Pixel>); }
    Pixel encode(vec4 value) const { return quantized<Pixel>(applied(linear_to_srgb, value)); }

private:
    vec4 applied(float (*curve)(float), vec4 value) const {
        return is_srgb_ ? vec4(curve(value.r), curve(value.g), curve(value.b), value.a) : value;
    }

    bool is_srgb_;
};

/// Nearly all textures have 8 bits, and tables convert them much faster.
template <>
class Coding<glm::u8vec4> {
public:
    explicit Coding(bool is_color) : rgb_(tables(is_color)), alpha_(tables(false)) {}

    vec4 decode(glm::u8vec4 pixel) const {
        return {rgb_.values[pixel.r], rgb_.values[pixel.g], rgb_.values[pixel.b], alpha_.values[pixel.a]};
    }
    glm::u8vec4 encode(vec4 value) const {
        const glm::ivec4 step(value * static_cast<float>(steps));
        return {rgb_.codes[step.r], rgb_.codes[step.g], rgb_.codes[step.b], alpha_.codes[step.a]};
    }

private:
    static constexpr int steps = 1 << 14;

    struct Tables {
        explicit Tables(bool is_srgb) {
            for (size_t i = 0; i < values.size(); ++i) {
                const float code = static_cast<float>(i) / 255;
                values[i] = is_srgb ? srgb_to_linear(code) : code;
            }
            for (size_t i = 0; i < codes.size(); ++i) {
                const float value = (static_cast<float>(i) + 0.5f) / steps;
                codes[i] = std::lround(255 * (is_srgb ? linear_to_srgb(value) : value));
            }
        }
        std::array<float, 256> values{};
        std::array<uint8_t, steps + 1> codes{};
    };

    static const Tables& tables(bool is_srgb) {
        static const Tables plain(false), srgb(true);
        return is_srgb ? srgb : plain;
    }

    const Tables& rgb_;
    const Tables& alpha_;
};

ivec2 halved(ivec2 size) {
    return glm::max(size / 2, 1);
}

int level_count(ivec2 size) {
    return std::bit_width(static_cast<unsigned>(size.x | size.y));
}

/// Calls `task` for each row, on all cores.
void for_rows(int first, int end, const std::function<void(int)>& task) {
    parallel_chunks(end - first, 64, [&](size_t begin, size_t stop) {
        for (size_t row = begin; row < stop; ++row) task(first + static_cast<int>(row));
    });
}

/// The coverage of each texel of a level, from 0 to 65535. It is rounded up, so that 0 means that nothing is there. A
/// chain without a coverage has empty weights.
using Weights = Image<uint16_t>;

float coverage_at(const TextureImage& opacity, const Coverage& coverage, int x, int y) {
    const float value = opacity.at(x, y)[coverage.channel];
    return coverage.threshold ? static_cast<float>(value >= *coverage.threshold) : std::min(value, 1.0f);
}

/// The opacity image may have another size. Each weight is then the mean over the opacity texels that it overlaps.
Weights weights_of(const TextureImage& opacity, const Coverage& coverage, ivec2 size) {
    Weights weights(size.x, size.y);
    const ivec2 from = opacity.size();
    for_rows(0, size.y, [&](int row) {
        for (ivec2 pixel(0, row); pixel.x < size.x; ++pixel.x) {
            const ivec2 begin = pixel * from / size, end = ((pixel + 1) * from + size - 1) / size;
            float sum = 0;
            for (int y = begin.y; y < end.y; ++y) {
                for (int x = begin.x; x < end.x; ++x) sum += coverage_at(opacity, coverage, x, y);
            }
            weights.at(pixel.x, row) = std::ceil(sum / ((end.x - begin.x) * (end.y - begin.y)) * UINT16_MAX);
        }
    });
    return weights;
}

template <class Pixel>
struct MipLevel {
    Image<Pixel> image;
    Weights weights;
};

template <class Pixel>
MipLevel<Pixel> next_level(const Image<Pixel>& image, const Weights& weights, const Coding<Pixel>& coding) {
    const ivec2 from = image.size(), to = halved(from);
    const bool is_weighted = !weights.pixels.empty();
    MipLevel<Pixel> next{{to.x, to.y}, is_weighted ? Weights(to.x, to.y) : Weights()};
    for_rows(0, to.y, [&](int row) {
        for (ivec2 pixel(0, row); pixel.x < to.x; ++pixel.x) {
            const ivec2 begin = pixel * from / to, end = (pixel + 1) * from / to;
            vec4 sum(0);
            float total = 0;
            for (int y = begin.y; y < end.y; ++y) {
                for (int x = begin.x; x < end.x; ++x) {
                    const float weight = is_weighted ? weights.at(x, y) : 1;
                    sum += coding.decode(image.at(x, y)) * vec4(weight, weight, weight, 1);
                    total += weight;
                }
            }
            const auto count = static_cast<float>((end.x - begin.x) * (end.y - begin.y));
            next.image.at(pixel.x, row) = coding.encode(sum / vec4(vec3(std::max(total, 1.0f)), count));
            if (is_weighted) next.weights.at(pixel.x, row) = std::ceil(total / count);
        }
    });
    return next;
}

/// The texel and the two beside it along one axis.
std::array<int, 3> neighbours_of(int index, int size, bool repeats) {
    return {index > 0 ? index - 1 : (repeats ? size - 1 : 0), index,
            index + 1 < size ? index + 1 : (repeats ? 0 : index)};
}

/// The push step for one level. It reads only the level's visible texels, so it can also work in place.
template <class Pixel>
struct ClearTexelFiller {
    const Image<Pixel>& image;
    const Weights& weights;
    const Image<Pixel>& smaller;
    const Coverage& coverage;
    const Coding<Pixel>& coding;

    void fill_row(int row, Pixel* texels) const {
        const std::array<int, 3> rows = neighbours_of(row, image.height, coverage.repeats_v);
        for (int column = 0; column < image.width; ++column) {
            if (weights.at(column, row) > 0) continue;
            vec4 sum(0);
            float total = 0;
            for (const int x : neighbours_of(column, image.width, coverage.repeats_u)) {
                for (const int y : rows) {
                    const float weight = weights.at(x, y);
                    if (weight > 0) sum += weight * coding.decode(image.at(x, y));
                    total += weight;
                }
            }
            const Pixel color =
                total > 0 ? coding.encode(sum / total)
                          : smaller.at(column * smaller.width / image.width, row * smaller.height / image.height);
            texels[column] = {color.r, color.g, color.b, texels[column].a};
        }
    }

    /// Appends a filled copy of the level, one strip at a time.
    void append_filled(const ByteSink& append) const {
        constexpr int strip_rows = 1024;
        for (int first = 0; first < image.height; first += strip_rows) {
            const int end = std::min(first + strip_rows, image.height);
            std::vector<Pixel> strip(&image.at(0, first), &image.at(0, end - 1) + image.width);
            for_rows(first, end, [&](int row) { fill_row(row, &strip[(row - first) * image.width]); });
            append(std::as_bytes(std::span(strip)));
        }
    }
};

uint32_t texel_words(const TextureImage& image) {
    return std::visit([](const auto& stored) { return sizeof stored.pixels[0]; }, image.pixels()) / sizeof(uint32_t);
}

std::vector<uint32_t> level_offsets(const ChainLocation& location, uint32_t words) {
    const int count = level_count(location.size);
    std::vector<uint32_t> offsets(count, location.level_list + count);
    for (int level = count - 1; location.has_levels && level > 0; --level) {
        const ivec2 size = glm::max(location.size >> level, 1);
        offsets[level - 1] = offsets[level] + words * size.x * size.y;
    }
    return offsets;
}

template <class Pixel>
void write_levels(const Image<Pixel>& image, const Weights& weights, const MipChain& chain,
                  const ChainLocation& location, const ByteSink& append) {
    const auto is_stored = [&](ivec2 size) {
        return location.has_levels ? glm::all(glm::lessThanEqual(size, location.size)) : size == location.size;
    };

    const Coding<Pixel> coding(chain.is_color);
    std::vector<MipLevel<Pixel>> levels;  // those that are smaller than the image
    for (int level = 1; level < level_count(image.size()); ++level) {
        levels.push_back(levels.empty() ? next_level(image, weights, coding)
                                        : next_level(levels.back().image, levels.back().weights, coding));
    }

    // Each level is freed as soon as it is no longer needed, because the device's copy may be in the same memory.
    Image<Pixel> smaller;
    for (; !levels.empty(); levels.pop_back()) {
        MipLevel<Pixel>& level = levels.back();
        if (chain.coverage && !smaller.pixels.empty()) {
            const ClearTexelFiller<Pixel> filler{level.image, level.weights, smaller, *chain.coverage, coding};
            for_rows(0, level.image.height, [&](int row) { filler.fill_row(row, &level.image.at(0, row)); });
        }
        if (is_stored(level.image.size())) append(std::as_bytes(std::span(level.image.pixels)));
        if (chain.coverage) smaller = std::move(level.image);
    }
    if (!is_stored(image.size())) return;
    if (smaller.pixels.empty()) return append(std::as_bytes(std::span(image.pixels)));
    ClearTexelFiller<Pixel>{image, weights, smaller, *chain.coverage, coding}.append_filled(append);
}

/// A float image's colours are premultiplied. That is undone only for a material that has a coverage, which takes the
/// place of the alpha. Any other material ignores the alpha, and shows the colours as they are stored.
FloatImage straight_colors(FloatImage image, const mat3& to_rec709, bool has_coverage) {
    convert_colors(image, to_rec709);
    for (vec4& pixel : image.pixels) {
        if (has_coverage && pixel.a > 0) pixel = {glm::min(vec3(pixel) / pixel.a, max_radiance), pixel.a};
    }
    return image;
}

/// Whether the two textures lie on a surface in the same way, so that their texels correspond.
bool are_aligned(const Texture& a, const Texture& b) {
    return a.uv_set == b.uv_set && a.transform == b.transform && a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v;
}

std::optional<Coverage> coverage_for(const Material& material, const Texture& color) {
    const auto& opacity = material.texture(TextureSlot::opacity);
    if (material.alpha_mode == AlphaMode::opaque || !opacity || !are_aligned(*opacity, color)) return {};
    Coverage coverage{opacity->image, opacity->channel, std::nullopt, color.wrap_u == Wrap::repeat,
                      color.wrap_v == Wrap::repeat};
    // An animated threshold would need other mip levels for every frame.
    if (material.alpha_mode == AlphaMode::mask && !material.animator) {
        coverage.threshold = material.alpha_cutoff / std::max(material.opacity, 1e-6f);
    }
    return coverage;
}

}  // namespace

MipChain chain_for(const Material& material, TextureSlot slot) {
    const Texture& texture = *material.texture(slot);
    // Alpha is the same in every kind of chain, so an opacity in the base colour's alpha needs no chain of its own.
    const auto& base = material.texture(TextureSlot::base_color);
    if (slot == TextureSlot::opacity && texture.channel == 3 && base && base->image == texture.image) {
        return {base->image, true, coverage_for(material, *base)};
    }
    return {texture.image, holds_color(slot), holds_color(slot) ? coverage_for(material, texture) : std::nullopt};
}

bool coverage_matters(const Scene& scene, const MipChain& chain) {
    if (!chain.coverage) return false;
    if (scene.images[chain.image].is_float()) return true;
    const TextureImage& opacity = scene.images[chain.coverage->image];
    const ivec2 size = opacity.size();
    const float first = coverage_at(opacity, *chain.coverage, 0, 0);
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) {
            if (coverage_at(opacity, *chain.coverage, x, y) != first) return true;
        }
    }
    return false;
}

ivec2 size_within(const TextureImage& image, int longest_side) {
    ivec2 size = image.size();
    while (std::max(size.x, size.y) > longest_side) size = halved(size);
    return size;
}

uint64_t chain_words(const TextureImage& image, const ChainLocation& location) {
    const int count = level_count(location.size);
    uint64_t texels = 0;
    for (int level = 0; level < (location.has_levels ? count : 1); ++level) {
        const ivec2 size = glm::max(location.size >> level, 1);
        texels += size.x * size.y;
    }
    return count + texels * texel_words(image);
}

uint32_t format_flags(const TextureImage& image, bool is_color) {
    if (image.is_float()) return TEXTURE_FLOAT;
    return (is_color ? TEXTURE_SRGB : 0) | (std::holds_alternative<WordImage>(image.pixels()) ? TEXTURE_16_BIT : 0);
}

std::vector<gpu::MipStep> write_chain(const Scene& scene, const MipChain& chain, const ChainLocation& location,
                                      const TexelSink& write) {
    const TextureImage& image = scene.images[chain.image];
    const std::vector<uint32_t> offsets = level_offsets(location, texel_words(image));
    write(location.level_list, std::as_bytes(std::span(offsets)));

    const bool is_plain = !chain.coverage && location.size == image.size();
    const Weights weights =
        chain.coverage ? weights_of(scene.images[chain.coverage->image], *chain.coverage, image.size()) : Weights();
    const auto write_image = [&](const auto& source) {
        if (is_plain) return write(offsets[0], std::as_bytes(std::span(source.pixels)));
        size_t next_word = offsets.back();
        write_levels(source, weights, chain, location, [&](std::span<const std::byte> bytes) {
            write(next_word, bytes);
            next_word += bytes.size() / sizeof(uint32_t);
        });
    };
    if (image.is_float() && chain.is_color && (chain.coverage || image.to_rec709() != mat3(1))) {
        write_image(
            straight_colors(std::get<FloatImage>(image.pixels()), image.to_rec709(), chain.coverage.has_value()));
    } else {
        std::visit(write_image, image.pixels());
    }

    std::vector<gpu::MipStep> steps;
    for (size_t level = 0; is_plain && location.has_levels && level + 1 < offsets.size(); ++level) {
        const glm::uvec2 size = glm::max(location.size >> static_cast<int>(level), 1);
        steps.push_back(
            {offsets[level], offsets[level + 1], size.x | size.y << 16, format_flags(image, chain.is_color)});
    }
    return steps;
}

}  // namespace rayscope

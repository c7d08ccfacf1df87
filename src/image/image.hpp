#pragma once

#include <glm/ext/vector_uint4_sized.hpp>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/math.hpp"

namespace rayscope {

inline constexpr int max_image_side = 32768;

/// RGBA pixels, row by row from the top.
template <class Pixel>
struct Image {
    int width = 0;
    int height = 0;
    std::vector<Pixel> pixels;

    Image() = default;
    Image(int columns, int rows, Pixel fill = Pixel(0))
        : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, fill) {}

    ivec2 size() const { return {width, height}; }
    Pixel& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
    const Pixel& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
};

/// 8-bit pixels with straight alpha, as in PNG and JPEG. Whether they are sRGB colours or plain numbers depends on
/// their use.
using ByteImage = Image<glm::u8vec4>;

/// Like a ByteImage, but with 16 bits in each channel.
using WordImage = Image<glm::u16vec4>;

/// One whole number for each pixel.
using IdImage = Image<uint16_t>;

/// Linear values, with premultiplied alpha.
using FloatImage = Image<vec4>;

using AnyImage = std::variant<ByteImage, WordImage, FloatImage>;

inline float srgb_to_linear(float value) {
    return value <= 0.04045f ? value / 12.92f : std::pow((value + 0.055f) / 1.055f, 2.4f);
}

inline float linear_to_srgb(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * std::pow(value, 1 / 2.4f) - 0.055f;
}

struct ImageLayer {
    /// The names of the stored components, one letter each, such as "RGB" or "Z". A file does not keep their order, so
    /// they are read back as R, G, B, A and then alphabetically.
    std::string channels;
    FloatImage image;
};

/// Where an image lies in the larger picture from which it was cut.
struct Crop {
    ivec2 origin{0};  ///< of the image, from the picture's top left corner
    ivec2 whole_size{0};

    bool operator==(const Crop&) const = default;
};

/// The contents of an EXR file: layers of equal size, whose channels are named LAYER.LETTER, and the text attributes of
/// its header.
struct LayeredImage {
    std::map<std::string, ImageLayer> layers;  ///< the main picture has the empty name
    std::map<std::string, std::string> attributes;
    std::optional<Crop> crop;  ///< stored as a data window that differs from the display window
};

/// The fraction of pixels at which the two images agree, within the relative error `tolerance`.
inline double agreeing_share(const FloatImage& a, const FloatImage& b, float tolerance = 1e-3f) {
    if (a.width != b.width || a.height != b.height) return 0;
    double agreeing = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        const vec4 p = a.pixels[i], q = b.pixels[i];
        agreeing += p.a == q.a && max_component(glm::abs(p - q)) <= tolerance * max_component(glm::abs(p));
    }
    return agreeing / static_cast<double>(a.pixels.size());
}

/// Two strategies may round differently, which sends a few paths another way. They count as giving the same image if
/// this fraction of the pixels agrees at one sample per pixel.
inline constexpr double same_image_share = 0.99;

}  // namespace rayscope

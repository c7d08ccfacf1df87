#pragma once

#include <memory>
#include <type_traits>
#include <variant>

#include "core/parallel.hpp"
#include "image/image.hpp"

namespace rayscope {

/// The number that stands for 1 in a channel of the pixel.
template <class Pixel>
inline constexpr float full_scale =
    std::is_same_v<Pixel, vec4> ? 1 : std::numeric_limits<typename Pixel::value_type>::max();

/// Rounds values to the nearest that the pixel can hold. For an integer pixel they must be from 0 to 1.
template <class Pixel>
Pixel quantized(vec4 values) {
    return std::is_same_v<Pixel, vec4> ? Pixel(values) : Pixel(values * full_scale<Pixel> + 0.5f);
}

/// The image of a texture, at the precision that its file has. The pixels never change, so copies share them.
class TextureImage {
public:
    /// `to_rec709` applies to a FloatImage only.
    TextureImage(AnyImage pixels, const mat3& to_rec709)
        : pixels_(std::make_shared<const AnyImage>(std::move(pixels))), to_rec709_(to_rec709) {}

    template <class Pixel>
    TextureImage(Image<Pixel> pixels) : TextureImage(std::move(pixels), mat3(1)) {}

    const AnyImage& pixels() const { return *pixels_; }

    /// Converts the image's colours to the renderer's primaries. It is not applied to the pixels, because they may be
    /// plain numbers, such as normals.
    const mat3& to_rec709() const { return to_rec709_; }

    bool is_float() const { return std::holds_alternative<FloatImage>(*pixels_); }

    bool has_alpha() const {
        const auto any_is_clear = []<class Pixel>(const Image<Pixel>& image) {
            return std::ranges::any_of(image.pixels, [](Pixel pixel) { return pixel.a < full_scale<Pixel>; });
        };
        return std::visit(any_is_clear, *pixels_);
    }

    ivec2 size() const {
        return std::visit([](const auto& image) { return image.size(); }, *pixels_);
    }

    /// A pixel as it is stored, with integers scaled to run from 0 to 1.
    vec4 at(int x, int y) const {
        return std::visit(
            [&]<class Pixel>(const Image<Pixel>& image) { return vec4(image.at(x, y)) / full_scale<Pixel>; }, *pixels_);
    }

    /// Makes an image of the same size and precision, whose pixels are `value_at(x, y)`.
    template <class Function>
    TextureImage generate(Function value_at) const {
        return std::visit(
            [&]<class Pixel>(const Image<Pixel>& image) {
                Image<Pixel> result(image.width, image.height);
                parallel_for(image.height, [&](int y) {
                    for (int x = 0; x < image.width; ++x) result.at(x, y) = quantized<Pixel>(value_at(x, y));
                });
                return TextureImage(std::move(result));
            },
            *pixels_);
    }

private:
    std::shared_ptr<const AnyImage> pixels_;
    mat3 to_rec709_;
};

}  // namespace rayscope

#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "image/image.hpp"

/// The image formats behind io.hpp. Their errors give only the cause, and the caller adds the file's name.
namespace rayscope::codecs {

inline constexpr std::string_view unknown_format = "not an image of a known format, or one with a damaged header";

/// The highest compression that deflate reaches on pixels of one bit.
inline constexpr size_t deflated_pixels_per_byte = 8 * 1032;

/// An image as its file stores it.
struct DecodedImage {
    AnyImage pixels;
    mat3 to_rec709{1};  ///< converts the colours of a FloatImage whose file names other primaries
};

/// Throws unless both sides are from 1 to max_image_side.
void check_size(int64_t width, int64_t height);

/// Throws if a file of `bytes` bytes is too small to hold the image even at the format's highest compression.
void check_capacity(size_t bytes, size_t max_pixels_per_byte, int width, int height);

/// A stream that reads the numbers of a text header, whatever the user's locale is.
std::istringstream words_of(std::string_view text);

/// Decodes JPEG, TGA, BMP, GIF or PSD.
DecodedImage decode_with_stb(std::string_view bytes);
DecodedImage decode_png(std::string_view bytes);
DecodedImage decode_webp(std::string_view bytes);
DecodedImage decode_radiance(std::string_view bytes);
DecodedImage decode_exr(std::string_view bytes);
DecodedImage decode_pfm(std::string_view bytes);
DecodedImage decode_pnm(std::string_view bytes);
LayeredImage decode_exr_layers(std::string_view bytes);

/// Throws the Error that says what to do with a cube map. `format` names the kind of file.
[[noreturn]] void refuse_cube_map(std::string_view format);

std::string encode_png(const ByteImage& image);
std::string encode_id_png(const IdImage& image);
std::string encode_jpeg(const ByteImage& image);
std::string encode_exr(const LayeredImage& image);
std::string encode_pfm(const FloatImage& image);

}  // namespace rayscope::codecs

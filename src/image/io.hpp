#pragma once

#include <filesystem>
#include <string_view>

#include "image/texture_image.hpp"

/// Reading and writing image files. Each function throws an Error that names the file and the cause.
namespace rayscope {

/// Decodes an image in any of the formats of docs/formats.md, and keeps its precision. Floats are repaired as by
/// repair_pixels. The format is recognised from the bytes, and `name` is used only in messages.
TextureImage decode_image(std::string_view bytes, std::string_view name);

TextureImage read_texture_image(const std::filesystem::path& path);

/// Reads back what write_image wrote from a ByteImage. An image of a higher precision is refused.
ByteImage read_byte_image(const std::filesystem::path& path);

/// Reads any image as linear Rec. 709 colours. Integer pixels are converted from sRGB.
FloatImage read_float_image(const std::filesystem::path& path);

/// Reads the data window of all layers of an EXR file, as they are stored. Channels whose names do not end in a single
/// letter are skipped. A missing alpha is 1.
LayeredImage read_exr_layers(const std::filesystem::path& path);

// When writing, the file's extension chooses the format. A file is written whole or not at all.

enum class ImageFormat { png, jpeg, exr, pfm };

/// Whether the format stores linear floats, and so is written from a FloatImage.
inline bool is_linear(ImageFormat format) {
    return format == ImageFormat::exr || format == ImageFormat::pfm;
}

/// For an unknown extension, throws a UsageError that lists the known ones.
ImageFormat image_format_of(const std::filesystem::path& path);

/// Writes PNG or JPEG. A PNG is tagged as sRGB, and gets an alpha channel only if some pixel is not opaque. A JPEG
/// has no alpha, so the picture is composited over black.
void write_image(const std::filesystem::path& path, const ByteImage& image);

/// Writes a grey PNG of 16 bits, whatever the extension is.
void write_image(const std::filesystem::path& path, const IdImage& image);

/// Writes an EXR with 32-bit RGBA channels, or a PFM.
void write_image(const std::filesystem::path& path, const FloatImage& image);

/// Writes an EXR with 32-bit channels, whatever the extension is.
void write_exr_layers(const std::filesystem::path& path, const LayeredImage& image);

}  // namespace rayscope

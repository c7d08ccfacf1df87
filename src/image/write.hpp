#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "image/image.hpp"

/// The extension picks the format. A file is written whole or not at all.
namespace rayscope {

enum class ImageFormat { png, jpeg, exr, pfm };

/// Throws a UsageError that lists the known extensions.
ImageFormat image_format_of(const std::filesystem::path& path);

/// PNG, with alpha if any pixel has some, or JPEG.
void write_image(const std::filesystem::path& path, const ByteImage& image);

/// EXR of 32-bit RGBA, or PFM.
void write_image(const std::filesystem::path& path, const FloatImage& image);

struct ImageLayer {
    std::string name;      ///< empty for the picture itself
    std::string channels;  ///< one letter for each leading component to write, such as "RGB" or "Z"
    FloatImage image;
};

/// One EXR with the channels NAME.LETTER of layers of one size.
void write_exr_layers(const std::filesystem::path& path, std::span<const ImageLayer> layers);

}  // namespace rayscope

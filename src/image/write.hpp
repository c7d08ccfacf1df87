#pragma once

#include <filesystem>

#include "image/layers.hpp"

/// The extension picks the format. A file is written whole or not at all.
namespace rayscope {

enum class ImageFormat { png, jpeg, exr, pfm };

/// Whether it holds a FloatImage.
inline bool is_linear(ImageFormat format) {
    return format == ImageFormat::exr || format == ImageFormat::pfm;
}

/// Throws a UsageError that lists the known extensions.
ImageFormat image_format_of(const std::filesystem::path& path);

/// PNG, with alpha if any pixel has some, or JPEG.
void write_image(const std::filesystem::path& path, const ByteImage& image);

/// EXR of 32-bit RGBA, or PFM.
void write_image(const std::filesystem::path& path, const FloatImage& image);

/// An EXR of 32-bit channels, whatever the extension.
void write_exr_layers(const std::filesystem::path& path, const LayeredImage& image);

}  // namespace rayscope

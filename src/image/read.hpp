#pragma once

#include <filesystem>
#include <string_view>

#include "image/layers.hpp"

/// Each throws an Error that names the file and the cause.
namespace rayscope {

/// PNG, JPEG, WebP, TGA, BMP, GIF or PSD, whatever `name` says. `name` is for messages.
ByteImage decode_image(std::string_view bytes, std::string_view name);

ByteImage read_byte_image(const std::filesystem::path& path);

/// Radiance HDR, OpenEXR or PFM. A format of decode_image is taken as sRGB.
FloatImage read_float_image(const std::filesystem::path& path);

/// Of an EXR, without the channels whose names do not end in a single letter. A missing alpha is 1.
LayeredImage read_exr_layers(const std::filesystem::path& path);

}  // namespace rayscope

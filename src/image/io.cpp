#include "image/io.hpp"

#include <cstring>
#include <sstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "image/codecs.hpp"
#include "image/color.hpp"

namespace rayscope {
namespace {

constexpr std::string_view exr_signature = "\x76\x2f\x31\x01";

/// A format that holds textures for graphics cards, which we recognise only to say what to do with it.
struct TextureContainer {
    std::string_view name, signature;
    size_t faces_offset;  ///< of the 32-bit field of the header that tells a cube map
    uint32_t cube_bits;
};

/// A cube map has 6 faces and any other texture has 1. KTX files come in both byte orders.
constexpr uint32_t six_faces = 0x06000006;

constexpr TextureContainer texture_containers[] = {{"DDS", "DDS |", 112, 0x200},
                                                   {"KTX", "\xABKTX 11\xBB", 52, six_faces},
                                                   {"KTX2", "\xABKTX 20\xBB", 36, six_faces},
                                                   {"PVR", "PVR\3", 40, six_faces}};

void refuse_texture_containers(std::string_view bytes) {
    for (const auto& [name, signature, faces_offset, cube_bits] : texture_containers) {
        if (!bytes.starts_with(signature)) continue;
        uint32_t faces = 0;
        if (bytes.size() >= faces_offset + sizeof faces) std::memcpy(&faces, &bytes[faces_offset], sizeof faces);
        if (faces & cube_bits) codecs::refuse_cube_map(name);
        throw Error("{} images are not supported; convert it to PNG or EXR{}", name,
                    name == "KTX2" ? ", for example with `ktx extract` from KTX-Software" : "");
    }
}

codecs::DecodedImage decode_any_format(std::string_view bytes) {
    refuse_texture_containers(bytes);
    if (bytes.starts_with(exr_signature)) return codecs::decode_exr(bytes);
    if (bytes.starts_with("#?")) return codecs::decode_radiance(bytes);
    if (bytes.starts_with("PF") || bytes.starts_with("Pf")) return codecs::decode_pfm(bytes);
    if (bytes.starts_with("P5") || bytes.starts_with("P6")) return codecs::decode_pnm(bytes);
    if (bytes.starts_with("RIFF")) return codecs::decode_webp(bytes);
    // Only stb reads Apple's variant of PNG, whose first chunk is CgBI.
    if (bytes.starts_with("\x89PNG") && bytes.substr(0, 16).ends_with("IHDR")) return codecs::decode_png(bytes);
    return codecs::decode_with_stb(bytes);
}

TextureImage decode_texture(std::string_view bytes) {
    codecs::DecodedImage image = decode_any_format(bytes);
    if (auto* floats = std::get_if<FloatImage>(&image.pixels)) repair_pixels(*floats);
    return {std::move(image.pixels), image.to_rec709};
}

FloatImage to_linear(FloatImage image) {
    return image;
}

template <class Pixel>
FloatImage to_linear(const Image<Pixel>& image) {
    std::vector<float> linear(static_cast<size_t>(full_scale<Pixel>) + 1);
    for (size_t code = 0; code < linear.size(); ++code) linear[code] = srgb_to_linear(code / full_scale<Pixel>);
    FloatImage result(image.width, image.height);
    std::ranges::transform(image.pixels, result.pixels.begin(), [&](Pixel pixel) {
        return vec4(linear[pixel.r], linear[pixel.g], linear[pixel.b], 1) * (pixel.a / full_scale<Pixel>);
    });
    return result;
}

FloatImage decode_linear(std::string_view bytes) {
    codecs::DecodedImage decoded = decode_any_format(bytes);
    FloatImage image = std::visit([](auto& pixels) { return to_linear(std::move(pixels)); }, decoded.pixels);
    convert_colors(image, decoded.to_rec709);
    return image;
}

template <class Decoder>
auto decode_named(Decoder decoder, std::string_view bytes, std::string_view name) {
    try {
        return decoder(bytes);
    } catch (const Error& error) {
        throw Error("{}: {}", name, error.what());
    } catch (const std::bad_alloc&) {
        throw Error("{}: there is not enough memory to decode it", name);
    }
}

template <class Pixel, class Encode>
void write_encoded(const std::filesystem::path& path, const Image<Pixel>& image, Encode encode) {
    std::string bytes;
    try {
        codecs::check_size(image.width, image.height);
        bytes = encode(image);
    } catch (const Error& error) {
        throw Error("{}: cannot write: {}", path.string(), error.what());
    }
    write_file(path, bytes);
}

}  // namespace

void codecs::check_size(int64_t width, int64_t height) {
    if (std::min(width, height) < 1 || std::max(width, height) > max_image_side) {
        throw Error("the image is {}x{}, and each side must be from 1 to {}", width, height, max_image_side);
    }
}

void codecs::check_capacity(size_t bytes, size_t max_pixels_per_byte, int width, int height) {
    if (static_cast<size_t>(width) * height > bytes * max_pixels_per_byte) {
        throw Error("the image is cut short: {} bytes cannot hold {}x{} pixels", bytes, width, height);
    }
}

std::istringstream codecs::words_of(std::string_view text) {
    std::istringstream words{std::string(text)};
    words.imbue(std::locale::classic());
    return words;
}

void codecs::refuse_cube_map(std::string_view format) {
    throw Error("this {} file is a cube map, which is not supported; convert it to a latitude-longitude image{}",
                format, format == "EXR" ? ", for example with `exrenvmap -l`" : " in EXR or Radiance HDR format");
}

TextureImage decode_image(std::string_view bytes, std::string_view name) {
    return decode_named(decode_texture, bytes, name);
}

TextureImage read_texture_image(const std::filesystem::path& path) {
    return decode_image(read_file(path), path.string());
}

ByteImage read_byte_image(const std::filesystem::path& path) {
    AnyImage image = decode_named(decode_any_format, read_file(path), path.string()).pixels;
    if (auto* bytes = std::get_if<ByteImage>(&image)) return std::move(*bytes);
    throw Error("{}: it is not an 8-bit image", path.string());
}

FloatImage read_float_image(const std::filesystem::path& path) {
    return decode_named(decode_linear, read_file(path), path.string());
}

LayeredImage read_exr_layers(const std::filesystem::path& path) {
    const std::string bytes = read_file(path);
    if (!bytes.starts_with(exr_signature)) throw Error("{}: it is not an EXR image", path.string());
    return decode_named(codecs::decode_exr_layers, bytes, path.string());
}

ImageFormat image_format_of(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".png") return ImageFormat::png;
    if (extension == ".jpg" || extension == ".jpeg") return ImageFormat::jpeg;
    if (extension == ".exr") return ImageFormat::exr;
    if (extension == ".pfm") return ImageFormat::pfm;
    throw UsageError("{}: the name must end in .png, .jpg, .exr or .pfm", path.string());
}

void write_image(const std::filesystem::path& path, const ByteImage& image) {
    const ImageFormat format = image_format_of(path);
    if (is_linear(format)) {
        throw UsageError("{}: an 8-bit image needs a name that ends in .png or .jpg", path.string());
    }
    write_encoded(path, image, format == ImageFormat::png ? codecs::encode_png : codecs::encode_jpeg);
}

void write_image(const std::filesystem::path& path, const IdImage& image) {
    write_encoded(path, image, codecs::encode_id_png);
}

void write_image(const std::filesystem::path& path, const FloatImage& image) {
    const ImageFormat format = image_format_of(path);
    if (!is_linear(format)) throw UsageError("{}: the name must end in .exr or .pfm", path.string());
    if (format == ImageFormat::pfm) return write_encoded(path, image, codecs::encode_pfm);
    LayeredImage picture;
    picture.layers[""] = {"RGBA", image};
    write_exr_layers(path, picture);
}

void write_exr_layers(const std::filesystem::path& path, const LayeredImage& image) {
    const auto& layers = image.layers;
    const auto misfits = [&](const auto& named) {
        const ImageLayer& layer = named.second;
        const FloatImage& first = layers.begin()->second.image;
        return layer.image.width != first.width || layer.image.height != first.height || layer.channels.empty() ||
               layer.channels.size() > 4;
    };
    if (layers.empty() || std::ranges::any_of(layers, misfits)) {
        throw Error("{}: cannot write: layers need one size, and one to four channels each", path.string());
    }
    write_encoded(path, layers.begin()->second.image, [&](const FloatImage&) { return codecs::encode_exr(image); });
}

}  // namespace rayscope

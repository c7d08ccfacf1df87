#include "image/write.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "image/codecs.hpp"

namespace rayscope {
namespace {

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

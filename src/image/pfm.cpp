#include <bit>
#include <cstring>
#include <sstream>

#include "core/error.hpp"
#include "image/codecs.hpp"

// Rows run from the bottom, and a negative scale means little-endian.
namespace rayscope::codecs {

static_assert(std::endian::native == std::endian::little);

FloatImage decode_pfm(std::string_view bytes) {
    constexpr size_t longest_header = 256;
    std::istringstream header{std::string(bytes.substr(0, longest_header))};
    header.imbue(std::locale::classic());
    std::string magic;
    int64_t width = 0, height = 0;
    double scale = 0;
    if (!(header >> magic >> width >> height >> scale) || header.eof()) throw Error("the PFM header is damaged");
    check_size(width, height);
    if (header.get() == '\r' && header.peek() == '\n') header.get();
    bytes.remove_prefix(header.tellg() < 0 ? bytes.size() : static_cast<size_t>(header.tellg()));

    const int channels = magic == "PF" ? 3 : 1;
    if (std::ssize(bytes) < width * height * channels * 4) throw Error("the image is cut short");
    FloatImage image(static_cast<int>(width), static_cast<int>(height));
    const auto next = [&] {
        uint32_t bits = 0;
        std::memcpy(&bits, bytes.data(), 4);
        bytes.remove_prefix(4);
        return std::bit_cast<float>(scale < 0 ? bits : __builtin_bswap32(bits));
    };
    for (int y = image.height - 1; y >= 0; --y) {
        for (int x = 0; x < image.width; ++x) {
            image.at(x, y) = vec4(channels == 3 ? vec3{next(), next(), next()} : vec3(next()), 1);
        }
    }
    return image;
}

std::string encode_pfm(const FloatImage& image) {
    std::string bytes = fmt::format("PF\n{} {}\n-1.0\n", image.width, image.height);
    bytes.reserve(bytes.size() + image.pixels.size() * sizeof(vec3));
    for (int y = image.height - 1; y >= 0; --y) {
        for (int x = 0; x < image.width; ++x) {
            bytes.append(reinterpret_cast<const char*>(&image.at(x, y)), sizeof(vec3));
        }
    }
    return bytes;
}

}  // namespace rayscope::codecs

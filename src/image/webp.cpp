#include <webp/decode.h>

#include "core/error.hpp"
#include "image/codecs.hpp"

namespace rayscope::codecs {

ByteImage decode_webp(std::string_view bytes) {
    const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
    int width = 0, height = 0;
    if (!WebPGetInfo(data, bytes.size(), &width, &height)) throw Error("the WebP header is damaged");
    check_size(width, height);
    ByteImage image(width, height);
    if (!WebPDecodeRGBAInto(data, bytes.size(), &image.pixels[0].r, image.pixels.size() * 4, width * 4)) {
        throw Error("the WebP image is cut short, damaged or animated");
    }
    return image;
}

}  // namespace rayscope::codecs

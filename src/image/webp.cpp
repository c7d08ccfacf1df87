#include <webp/decode.h>

#include <memory>

#include "core/error.hpp"
#include "image/codecs.hpp"

namespace rayscope::codecs {

ByteImage decode_webp(std::string_view bytes) {
    const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
    int width = 0, height = 0;
    if (!WebPGetInfo(data, bytes.size(), &width, &height)) throw Error("the WebP header is damaged");
    check_size(width, height);
    // The library's own buffer is not touched before there is data for it.
    const std::unique_ptr<void, void (*)(void*)> pixels(WebPDecodeRGBA(data, bytes.size(), &width, &height), WebPFree);
    if (!pixels) throw Error("the WebP image is cut short, damaged or animated");
    return copy_pixels<glm::u8vec4>(pixels.get(), width, height);
}

}  // namespace rayscope::codecs

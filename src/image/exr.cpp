#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <mutex>
#include <thread>

#include "core/error.hpp"
#include "image/codecs.hpp"

namespace rayscope::codecs {
namespace {

void configure_library() {
    static std::once_flag once;
    std::call_once(once, [] {
        Imf::setGlobalThreadCount(static_cast<int>(std::thread::hardware_concurrency()));
        Imf::Header::setMaxImageSize(max_image_side, max_image_side);
        Imf::Header::setMaxTileSize(max_image_side, max_image_side);
    });
}

Imf::Slice slice_of(const FloatImage& image, int component, const Imath::Box2i& window, float fill = 0) {
    return Imf::Slice::Make(Imf::FLOAT, &image.pixels[0][component], window, sizeof(vec4), sizeof(vec4) * image.width,
                            1, 1, fill);
}

/// The best that each method can compress one channel of halves. The library takes a short chunk for a whole one.
size_t most_pixels_a_byte_by(Imf::Compression method) {
    constexpr size_t deflated = 700, block_of_deflated = 64 * deflated;
    return method == Imf::DWAA_COMPRESSION || method == Imf::DWAB_COMPRESSION ? block_of_deflated : deflated;
}

FloatImage read_pixels(Imf::InputFile& file, size_t file_size) {
    const Imath::Box2i window = file.header().dataWindow();
    const Imf::ChannelList& channels = file.header().channels();
    const bool grey = !channels.findChannel("R");
    if (grey && !channels.findChannel("Y")) throw Error("the image has neither R, G and B channels nor a Y channel");
    if (channels.findChannel("RY")) throw Error("luminance and chroma channels are not supported; save it as RGB");
    if (!file.isComplete()) throw Error("the image is cut short");

    const int width = window.max.x - window.min.x + 1, height = window.max.y - window.min.y + 1;
    check_capacity(file_size, most_pixels_a_byte_by(file.header().compression()), width, height);
    FloatImage image(width, height);
    Imf::FrameBuffer frame;
    frame.insert(grey ? "Y" : "R", slice_of(image, 0, window));
    frame.insert("G", slice_of(image, 1, window));
    frame.insert("B", slice_of(image, 2, window));
    frame.insert("A", slice_of(image, 3, window, 1));
    file.setFrameBuffer(frame);
    file.readPixels(window.min.y, window.max.y);
    if (grey) {
        for (vec4& pixel : image.pixels) pixel.g = pixel.b = pixel.r;
    }
    return image;
}

}  // namespace

FloatImage decode_exr(std::string_view bytes) {
    configure_library();
    try {
        Imf::StdISStream stream;
        stream.str(std::string(bytes));
        Imf::InputFile file(stream);
        return read_pixels(file, bytes.size());
    } catch (const Iex::BaseExc& error) {
        // The library starts with a sentence that names the stream, which has no name.
        const std::string_view message = error.what();
        const size_t name_end = message.find("\". ");
        throw Error("cannot decode the EXR image: {}", message.substr(name_end == message.npos ? 0 : name_end + 3));
    }
}

std::string encode_exr(std::span<const ImageLayer> layers) {
    configure_library();
    Imf::Header header(layers[0].image.width, layers[0].image.height);
    Imf::FrameBuffer frame;
    for (const auto& [name, letters, image] : layers) {
        for (int component = 0; component < std::ssize(letters); ++component) {
            const std::string channel = (name.empty() ? "" : name + ".") + letters[component];
            header.channels().insert(channel, Imf::Channel(Imf::FLOAT));
            frame.insert(channel, slice_of(image, component, header.dataWindow()));
        }
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        file.writePixels(layers[0].image.height);
    }
    return stream.str();
}

}  // namespace rayscope::codecs

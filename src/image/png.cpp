#include <png.h>
#include <zlib.h>

#include "core/error.hpp"
#include "image/codecs.hpp"

namespace rayscope::codecs {
namespace {

/// Decodes row by row, straight into the image, so that it needs no more memory than the result.
class PngReader {
public:
    explicit PngReader(std::string_view bytes)
        : file_size_(bytes.size()),
          rest_(bytes),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {})),
          info_(png_create_info_struct(png_)) {}
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    AnyImage read() {
        if (!info_) throw std::bad_alloc();
        png_set_read_fn(png_, &rest_, supply);
        // Some exporters write wrong checksums for right pixels.
        png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
#ifdef PNG_IGNORE_ADLER32  // not every build of the library has this option
        png_set_option(png_, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
        // This skips the colour profiles and the text. A texture's use decides what its numbers mean, as glTF says.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_read_info(png_, info_);
        check_size(png_get_image_width(png_, info_), png_get_image_height(png_, info_));
        png_set_expand(png_);
        png_set_gray_to_rgb(png_);
        png_set_add_alpha(png_, 0xFFFF, PNG_FILLER_AFTER);
        if (png_get_bit_depth(png_, info_) < 16) return read_rows<glm::u8vec4>();
        png_set_swap(png_);
        return read_rows<glm::u16vec4>();
    }

private:
    [[noreturn]] static void fail(png_structp /*png*/, png_const_charp text) {
        // A message about a chunk starts with the chunk's name, which is four bytes of the file.
        const std::string_view message = text;
        const size_t name_end = message.rfind(": ");
        throw Error("the image is damaged ({})", message.substr(name_end == message.npos ? 0 : name_end + 2));
    }

    static void supply(png_structp png, png_bytep data, size_t count) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (rest.size() < count) throw Error("the image is cut short");
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(data), count));
    }

    template <class Pixel>
    Image<Pixel> read_rows() {
        Image<Pixel> image;
        image.width = static_cast<int>(png_get_image_width(png_, info_));
        image.height = static_cast<int>(png_get_image_height(png_, info_));
        check_capacity(file_size_, deflated_pixels_per_byte, image.width, image.height);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        // A row's memory is first touched when the row is reached, so a false height costs nothing.
        image.pixels.reserve(static_cast<size_t>(image.width) * image.height);
        for (int pass = 0; pass < passes; ++pass) {
            for (int y = 0; y < image.height; ++y) {
                if (pass == 0) image.pixels.resize(image.pixels.size() + image.width);
                png_read_row(png_, reinterpret_cast<png_bytep>(&image.at(0, y)), nullptr);
            }
        }
        return image;
    }

    size_t file_size_;
    std::string_view rest_;
    png_structp png_;
    png_infop info_;
};

class PngWriter {
public:
    PngWriter()
        : png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr)),
          info_(png_create_info_struct(png_)) {}
    ~PngWriter() { png_destroy_write_struct(&png_, &info_); }
    PngWriter(const PngWriter&) = delete;
    PngWriter& operator=(const PngWriter&) = delete;

    /// 8-bit pixels are tagged as sRGB, and 16-bit ones are plain numbers.
    template <class Pixel>
    std::string write(const Image<Pixel>& image, int color_type) {
        constexpr bool is_color = std::is_same_v<Pixel, glm::u8vec4>;
        if (!info_) throw std::bad_alloc();
        png_set_write_fn(png_, &bytes_, append, [](png_structp) {});
        png_set_IHDR(png_, info_, image.width, image.height, is_color ? 8 : 16, color_type, PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        if (is_color) png_set_sRGB(png_, info_, PNG_sRGB_INTENT_PERCEPTUAL);
        // A rendered picture seldom repeats itself, so the search for earlier matches would take long and gain little.
        png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
        png_set_compression_strategy(png_, Z_RLE);
        png_write_info(png_, info_);
        if (color_type == PNG_COLOR_TYPE_RGB) png_set_filler(png_, 0, PNG_FILLER_AFTER);
        png_set_swap(png_);
        for (int y = 0; y < image.height; ++y) png_write_row(png_, reinterpret_cast<png_const_bytep>(&image.at(0, y)));
        png_write_end(png_, nullptr);
        return std::move(bytes_);
    }

private:
    [[noreturn]] static void fail(png_structp /*png*/, png_const_charp text) { throw Error("{}", text); }

    static void append(png_structp png, png_bytep data, size_t count) {
        static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), count);
    }

    png_structp png_;
    png_infop info_;
    std::string bytes_;
};

}  // namespace

DecodedImage decode_png(std::string_view bytes) {
    return {PngReader(bytes).read()};
}

std::string encode_png(const ByteImage& image) {
    const bool opaque = std::ranges::all_of(image.pixels, [](glm::u8vec4 pixel) { return pixel.a == 255; });
    return PngWriter().write(image, opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA);
}

std::string encode_id_png(const IdImage& image) {
    return PngWriter().write(image, PNG_COLOR_TYPE_GRAY);
}

}  // namespace rayscope::codecs

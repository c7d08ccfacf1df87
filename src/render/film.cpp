#include "render/film.hpp"

#include "render/launch.hpp"

namespace rayscope {

Film::Film(const Context& context, KernelLibrary& kernels, Queue& queue)
    : context_(context),
      queue_(queue),
      accumulate_(kernels.get("film", "accumulate")),
      meter_cells_(kernels.get("film", "meter_cells")),
      meter_picture_(kernels.get("film", "meter_picture")),
      show_in_buffer_(kernels.get("film", "show_in_buffer")),
      show_in_image_(context.device().has_images ? &kernels.get("film", "show_in_image") : nullptr),
      totals_(context.create_buffer("the totals", sizeof(gpu::Totals))),
      cells_(context.create_buffer("the light meter", METER_SIDE * METER_SIDE * sizeof(vec2))),
      typical_(context.create_buffer("the light meter", sizeof(float))) {
    queue.clear("set-up", totals_);
}

void Film::prepare(KernelLibrary& kernels) {
    kernels.get("film", "accumulate");
}

void Film::reset(ivec2 size, Layer layer) {
    if (const size_t pixels = static_cast<size_t>(size.x) * size.y; pixels * sizeof(uint32_t) > pixels_.bytes) {
        sums_ = context_.create_buffer("the image", pixels * sizeof(vec4));
        dropped_ = context_.create_buffer("the image", pixels * sizeof(uint32_t));
        pixels_ = context_.create_buffer("the image", pixels * sizeof(uint32_t));
    }
    size_ = size;
    layer_ = layer;
    samples_ = 0;
}

void Film::accumulate(const gpu::View& view, const gpu::Wave& wave, uint32_t first_sample, const WaveOutput& output) {
    const uint32_t starts_film = wave.first_sample == first_sample;
    accumulate_.with(view, wave, starts_film, output.samples, sums_, dropped_, output.counters, totals_);
    queue_.launch("accumulate", accumulate_, wave.pixels, group_size_for(context_.device()));
    samples_ = wave.first_sample - first_sample + wave.samples;
}

void Film::show(const DisplaySettings& settings, const FrameTarget& target) {
    const gpu::Display display{.width = static_cast<uint32_t>(size_.x),
                               .height = static_cast<uint32_t>(size_.y),
                               .samples = samples_,
                               .layer = static_cast<uint32_t>(layer_),
                               .tone_map = static_cast<uint32_t>(settings.tone_map),
                               .auto_exposure = settings.auto_exposure,
                               .exposure = std::exp2(settings.exposure)};
    if (settings.auto_exposure || layer_ == Layer::depth) {
        queue_.launch("exposure", meter_cells_.with(display, sums_, dropped_, cells_), METER_SIDE * METER_SIDE,
                      METER_SIDE);
        queue_.launch("exposure", meter_picture_.with(cells_, typical_), METER_SIDE, METER_SIDE);
    }
    const auto* image = std::get_if<Memory>(&target);
    Kernel& kernel = image ? *show_in_image_ : show_in_buffer_;
    if (image) queue_.acquire(*image);
    kernel.with(display, sums_, dropped_, typical_, image ? *image : pixels_);
    queue_.launch("tone map", kernel, pixel_count(), group_size_for(context_.device()));
    if (image) queue_.release(*image);
    if (const auto* host = std::get_if<std::span<std::byte>>(&target)) {
        queue_.read("read back", pixels_, host->first(pixel_count() * sizeof(uint32_t)));
    }
}

FloatImage Film::read_radiance() {
    FloatImage image(size_.x, size_.y);
    if (samples_ == 0) return image;
    std::vector<uint32_t> dropped(pixel_count());
    queue_.read("read back", sums_, std::as_writable_bytes(std::span(image.pixels)));
    queue_.read("read back", dropped_, std::as_writable_bytes(std::span(dropped)));
    queue_.finish();
    for (size_t i = 0; i < dropped.size(); ++i)
        image.pixels[i] /= static_cast<float>(std::max(samples_ - dropped[i], 1u));
    return image;
}

}  // namespace rayscope

#include "render/film.hpp"

namespace rayscope {
namespace {

constexpr size_t rgba8_bytes = 4;

}  // namespace

Film::Film(const Context& context, const FrameKernels& kernels, Queue& queue)
    : context_(context),
      kernels_(kernels),
      queue_(queue),
      totals_(context.create_buffer("the totals", sizeof(gpu::Totals))),
      cells_(context.create_buffer("the light meter", METER_SIDE * METER_SIDE * sizeof(vec2))),
      typical_(context.create_buffer("the light meter", sizeof(float))) {
    queue.clear("set-up", totals_);
}

void Film::reserve(Memory& buffer, ivec2 size, size_t pixel_bytes) {
    const size_t bytes = pixel_bytes * size.x * size.y;
    if (bytes <= buffer.bytes) return;
    buffer = context_.create_buffer("the image", bytes);
    queue_.clear("set-up", buffer);
}

Rectangle Film::region_in(const Region& window, size_t pixel_bytes) const {
    const Region region = view_.rendered_region();
    const glm::uvec2 corner = region.origin - window.origin, size = region.size;
    return {pixel_bytes * corner.x, corner.y, pixel_bytes * size.x, size.y, pixel_bytes * window.size.x};
}

uint32_t Film::place_of(ivec2 pixel) const {
    const Region region = view_.rendered_region();
    if (samples_ == 0 || glm::clamp(pixel, region.origin, region.origin + region.size - 1) != pixel) return NONE;
    return (pixel.y - window_.origin.y) * window_.size.x + pixel.x - window_.origin.x;
}

void Film::reset(const View& view) {
    if (view.size != view_.size) whole_shown_.reset();
    // The last frame may have gone straight to a shared image.
    if (whole_shown_ && view.region && !view_.region && samples_ > 0) tone_map_into_picture(*whole_shown_);
    const Region window = film_region(view, kernels_.strategy);
    reserve(sums_, window.size, sizeof(vec4));
    reserve(dropped_, window.size, sizeof(uint32_t));
    shown_ = sums_;
    view_ = view;
    window_ = window;
    samples_ = 0;
}

void Film::accumulate(const gpu::View& view, const WaveLaunch& launch, const WaveOutput& output) {
    const gpu::Wave& wave = launch.wave;
    const uint32_t starts_film = wave.first_sample == view_.first_sample;
    kernels_.accumulate->with(view, wave, window_of(window_), starts_film, launch.camera_rays, output.samples, sums_,
                              dropped_, output.counters, totals_);
    Range pixels = launch.range;
    pixels.items[2] = 1;
    queue_.launch("accumulate", *kernels_.accumulate, pixels);
    shown_ = sums_;
    samples_ = wave.first_sample - view_.first_sample + wave.samples;
}

gpu::Display Film::pack_display(const DisplaySettings& settings) const {
    const glm::uvec2 shift = launch_over_region(view_, kernels_.strategy).shift;
    return {.region = window_of(view_.rendered_region()),
            .film = window_of(window_),
            .shift_x = shift.x,
            .shift_y = shift.y,
            .samples = samples_,
            .layer = static_cast<uint32_t>(view_.trace.layer),
            .tone_map = static_cast<uint32_t>(settings.tone_map),
            .auto_exposure = settings.auto_exposure,
            .exposure = std::exp2(settings.exposure)};
}

void Film::meter(const DisplaySettings& settings) {
    if (!settings.auto_exposure && view_.trace.layer != Layer::depth) return;
    if (view_.region && whole_shown_ && whole_shown_->auto_exposure) return;
    queue_.launch("exposure", kernels_.meter_cells->with(pack_display(settings), shown_, dropped_, cells_),
                  METER_SIDE * METER_SIDE, METER_SIDE);
    queue_.launch("exposure", kernels_.meter_picture->with(cells_, typical_), METER_SIDE, METER_SIDE);
}

void Film::tone_map(const DisplaySettings& settings, Kernel& kernel, const Memory& target) {
    kernel.with(pack_display(settings), shown_, dropped_, typical_, target);
    queue_.launch("tone map", kernel, launch_over_region(view_, kernels_.strategy).range);
}

void Film::tone_map_into_picture(const DisplaySettings& settings) {
    reserve(picture_, view_.size, rgba8_bytes);
    if (window_.size == view_.size) return tone_map(settings, *kernels_.show_in_buffer, picture_);
    reserve(cropped_picture_, window_.size, rgba8_bytes);
    tone_map(settings, *kernels_.show_in_buffer, cropped_picture_);
    queue_.copy("rectangle copy", cropped_picture_, picture_, region_in({{0, 0}, view_.size}, rgba8_bytes));
}

void Film::show(const DisplaySettings& settings, const FrameTarget& target) {
    if (!view_.region) whole_shown_ = settings;
    meter(settings);
    const auto* image = std::get_if<Memory>(&target);
    if (!image || view_.region) tone_map_into_picture(settings);
    if (image) {
        queue_.acquire(*image);
        if (view_.region) {
            queue_.copy_to_image("copy to texture", picture_, *image, view_.size.x, view_.size.y);
        } else {
            tone_map(settings, *kernels_.show_in_image, *image);
        }
        queue_.release(*image);
    } else if (const auto* host = std::get_if<std::span<std::byte>>(&target)) {
        queue_.read("read back", picture_, host->first(rgba8_bytes * view_.size.x * view_.size.y));
    }
}

void Film::load(const FloatImage& radiance, std::span<const uint32_t> dropped) {
    std::vector<uint32_t> flags(radiance.pixels.size());
    std::ranges::transform(dropped, flags.begin(), [](uint32_t count) { return count & PIXEL_IS_BACKGROUND; });
    queue_.write("film upload", sums_, std::as_bytes(std::span(radiance.pixels)), Queue::Blocks::yes);
    queue_.write("film upload", dropped_, std::as_bytes(std::span(flags)), Queue::Blocks::yes);
    samples_ = 1;
}

std::vector<uint32_t> Film::read_dropped() {
    const ivec2 size = view_.rendered_region().size;
    std::vector<uint32_t> dropped(size_t{1} * size.x * size.y);
    queue_.read("read back", dropped_, region_in(window_, sizeof(uint32_t)), dropped.data());
    queue_.finish();
    return dropped;
}

FloatImage Film::read_radiance() {
    const ivec2 size = view_.rendered_region().size;
    FloatImage image(size.x, size.y);
    if (samples_ == 0) return image;
    const std::vector<uint32_t> dropped = read_dropped();
    queue_.read("read back", shown_, region_in(window_, sizeof(vec4)), image.pixels.data());
    queue_.finish();
    for (size_t i = 0; i < dropped.size(); ++i) image.pixels[i] /= gpu::kept_samples(samples_, dropped[i]);
    return image;
}

ByteImage Film::read_picture(const DisplaySettings& settings) {
    const ivec2 size = view_.rendered_region().size;
    ByteImage picture(size.x, size.y);
    meter(settings);
    reserve(cropped_picture_, window_.size, rgba8_bytes);
    tone_map(settings, *kernels_.show_in_buffer, cropped_picture_);
    queue_.read("read back", cropped_picture_, region_in(window_, rgba8_bytes), picture.pixels.data());
    queue_.finish();
    return picture;
}

}  // namespace rayscope

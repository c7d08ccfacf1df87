// The passes that turn the film into 8-bit colour: automatic exposure and tone mapping.

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr KernelName meter_cells_kernel{"meter", "meter_cells"};
constexpr KernelName meter_picture_kernel{"meter", "meter_picture"};
constexpr KernelName show_in_buffer_kernel{"display", "show_in_buffer"};
constexpr KernelName show_in_image_kernel{"display", "show_in_image"};

constexpr KernelName pack_kernel{"display", "pack_values"};

constexpr size_t rgba8_bytes = 4;
constexpr PassBuffer meter_cells{"cells", "the light meter", Per::view, METER_SIDE* METER_SIDE * sizeof(vec2)};
constexpr PassBuffer typical_light{"typical_light", "the light meter", Per::view, sizeof(float)};
constexpr PassBuffer shown_image{"shown_image", "the image", Per::pixel, rgba8_bytes};
constexpr PassBuffer shown_film{"shown_film", "the image", Per::film_pixel, rgba8_bytes};
constexpr PassBuffer packed_film{"packed", "the image", Per::film_pixel, sizeof(vec4)};

/// The settings with which the whole image was last shown at its present size. A region goes on showing that image
/// around itself, and keeps its exposure.
struct WholeImageShown {
    std::optional<DisplaySettings> settings;
};

/// A draft's light is not the scene's, so it needs no exposure.
bool is_lit_draft(const View& view) {
    return view.is_draft && view.trace.layer == Layer::picture;
}

gpu::Display pack_display(const FrameState& frame, Layer layer) {
    const DisplaySettings& given = frame.request.display.value();
    const DisplaySettings settings = is_lit_draft(frame.view) ? DisplaySettings{.auto_exposure = false} : given;
    const glm::uvec2 shift = launch_over_region(frame.view, frame.strategy).shift;
    return {.region = pack_rect(frame.view.rendered_region()),
            .shift_x = shift.x,
            .shift_y = shift.y,
            .layer = static_cast<uint32_t>(layer),
            .tone_map = static_cast<uint32_t>(settings.tone_map),
            .auto_exposure = settings.auto_exposure,
            .exposure = std::exp2(settings.exposure),
            .open_air_light = frame.film.light.open_air,
            .has_lamps = frame.film.light.has_lamps,
            .held_light = settings.held_light};
}

Range over_film(const FrameState& frame) {
    Range range = launch_over_region(frame.view, frame.strategy).range;
    range.items[2] = frame.view.view_count();
    return range;
}

void meter_layer(PassContext& pass, Layer layer) {
    FrameState& frame = pass.frame;
    const DisplaySettings& settings = frame.request.display.value();
    // Distances are always shown relative to their typical value.
    if (!settings.auto_exposure && layer != Layer::depth && layer != Layer::z) return;
    const auto& whole = frame.state<WholeImageShown>().settings;
    if (frame.view.region && whole && whole->auto_exposure) return;
    const size_t views = frame.view.view_count();
    pass.launch(meter_cells_kernel, {{METER_SIDE * METER_SIDE * METER_SIDE, 1, views}, {METER_SIDE, 1, 1}},
                FilmArguments(frame, layer).with({{"display", pack_display(frame, layer)}}));
    pass.launch(meter_picture_kernel, {{METER_SIDE, 1, views}, {METER_SIDE, 1, 1}});
}

class FilmToneMapper final : public ToneMapper {
public:
    explicit FilmToneMapper(PassContext& pass) : pass_(pass), frame_(pass.frame) {}

    Queue& queue() override { return frame_.queue; }
    ivec2 size() const override { return frame_.view.size; }

    const Memory& write_to_buffer() override {
        const Memory& image = frame_.buffer(shown_image);
        if (frame_.film.bounds.size == size()) {
            launch(show_in_buffer_kernel, {"pixels", image});
        } else {
            queue().copy("rectangle copy", write_film_to_buffer(), image,
                         rectangle_in({.size = size()}, frame_.view.rendered_region(), rgba8_bytes));
        }
        return image;
    }

    void write_to_image(const Memory& image) override {
        if (!frame_.view.region) return launch(show_in_image_kernel, {"image", image});
        queue().copy_to_image("copy to texture", write_to_buffer(), image, size().x, size().y);
    }

    /// Tone-maps into a buffer that has only the film's bounds.
    const Memory& write_film_to_buffer() {
        const Memory& pixels = frame_.buffer(shown_film);
        launch(show_in_buffer_kernel, {"pixels", pixels});
        return pixels;
    }

private:
    void launch(KernelName kernel, const KernelArgument& target) {
        pass_.launch(kernel, over_film(frame_),
                     FilmArguments(frame_).with({{"display", pack_display(frame_, frame_.view.trace.layer)}, target}));
    }

    PassContext& pass_;
    FrameState& frame_;
};

/// A tone-mapping pass in which `write` chooses the target. The target is not among the pass's buffers, so that a
/// buffer for the full image is made only if it is needed.
Pass tone_map_with(const FramePlan& plan, const std::function<void(FilmToneMapper&, FrameState&)>& write) {
    Pass pass{.name = "tone map", .kernels = {show_in_buffer_kernel}, .reads = film_buffers(plan)};
    if (plan.device.has_images) pass.kernels.push_back(show_in_image_kernel);
    pass.reads.push_back(typical_light);
    pass.enqueue = [write](PassContext& context) {
        FilmToneMapper tone_mapper(context);
        write(tone_mapper, context.frame);
    };
    return pass;
}

FramePlan plan_of(const FrameState& frame) {
    return {frame.context.device(), frame.view, frame.strategy, frame.kernels->features()};
}

}  // namespace

Pass meter_exposure(const FramePlan& plan) {
    Pass pass{.name = "exposure",
              .kernels = {meter_cells_kernel, meter_picture_kernel},
              .reads = film_buffers(plan),
              .writes = {meter_cells, typical_light},
              .enqueue = [](PassContext& context) { meter_layer(context, context.frame.view.trace.layer); }};
    pass.reads.push_back(buffers::reflectances);
    if (is_lit_draft(plan.view)) return {.name = pass.name, .writes = pass.writes};
    return pass;
}

Pass tone_map(const FramePlan& plan) {
    return tone_map_with(plan, [](FilmToneMapper& tone_mapper, FrameState& frame) {
        if (!frame.view.region) frame.state<WholeImageShown>().settings = frame.request.display;
        if (frame.request.present) return frame.request.present(tone_mapper);
        tone_mapper.write_to_buffer();
    });
}

void keep_surroundings(FrameState& frame, const View& next) {
    auto& whole = frame.state<WholeImageShown>().settings;
    if (next.size != frame.view.size) whole.reset();
    if (!whole || !next.region || frame.view.region || frame.film.samples == 0) return;
    // The last frame may have been written straight to a shared image, so the buffer does not hold it yet.
    frame.request.display = whole;
    enqueue_passes(frame,
                   {tone_map_with(plan_of(frame), [](FilmToneMapper& to, FrameState&) { to.write_to_buffer(); })});
}

ByteImage read_shown_film(FrameState& frame, const DisplaySettings& settings) {
    const Region region = frame.view.rendered_region();
    ByteImage picture(region.size.x, region.size.y);
    const auto read = [&](FilmToneMapper& tone_mapper, FrameState&) {
        frame.queue.read("read back", tone_mapper.write_film_to_buffer(),
                         rectangle_in(frame.film.bounds, region, rgba8_bytes), picture.pixels.data());
    };
    frame.request.display = settings;
    enqueue_passes(frame, {meter_exposure(plan_of(frame)), tone_map_with(plan_of(frame), read)});
    frame.queue.finish();
    return picture;
}

float read_typical_light(FrameState& frame) {
    float light = 0;
    frame.request.display = {.auto_exposure = true};
    enqueue_passes(frame, {meter_exposure(plan_of(frame))});
    frame.queue.read("read back", frame.buffer(typical_light), std::as_writable_bytes(std::span(&light, 1)));
    frame.queue.finish();
    return light;
}

const Memory& pack_film(FrameState& frame, const LayerFormat& format, const DisplaySettings& settings) {
    frame.request.display = settings;
    Pass pass = meter_exposure(plan_of(frame));
    pass.name = "pack";
    pass.kernels.insert(pass.kernels.end(), {show_in_buffer_kernel, pack_kernel});
    pass.writes.push_back(packed_film);
    PassContext context(frame, pass);
    const FilmArguments film(frame, format.layer);
    const Memory& packed = frame.buffer(packed_film);
    if (format.form == LayerFormat::Form::shown) {
        meter_layer(context, format.layer);
        context.launch(show_in_buffer_kernel, over_film(frame),
                       film.with({{"display", pack_display(frame, format.layer)}, {"pixels", packed}}));
    } else {
        context.launch(pack_kernel, over_film(frame),
                       film.with({{"channels", format.channels()}, {"is_integer", uint32_t{format.is_integer()}}}));
    }
    return packed;
}

}  // namespace rayscope

#include "render/renderer.hpp"

#include <deque>
#include <future>
#include <utility>

#include "core/error.hpp"
#include "render/film.hpp"

namespace rayscope {
namespace {

gpu::View pack_view(const View& view) {
    const Region region = view.rendered_region();
    const glm::uvec2 size(view.size), origin(region.origin), extent(region.size);
    return {.image_width = size.x,
            .image_height = size.y,
            .region_x = origin.x,
            .region_y = origin.y,
            .region_width = extent.x,
            .region_height = extent.y,
            .seed = view.trace.seed,
            .bounces = static_cast<uint32_t>(view.trace.bounces),
            .layer = static_cast<uint32_t>(view.trace.layer),
            .sampling = static_cast<uint32_t>(view.trace.sampling),
            .transparent_background = view.trace.transparent_background};
}

/// With those of the tiles that reach past the edges.
uint32_t tiled_pixels(ivec2 size) {
    return divide_up(size.x, TILE_WIDTH) * divide_up(size.y, TILE_HEIGHT) * TILE_WIDTH * TILE_HEIGHT;
}

/// `strategy`, and with `camera_routes` each that differs from it in the camera alone.
std::vector<PathKernels> build_variants(KernelLibrary& library, Strategy strategy, const TraceSettings& trace,
                                        bool camera_routes) {
    std::vector<std::future<PathKernels>> builds;
    const CameraRoute chosen = strategy.camera;
    for (size_t route = 0; route < names_of(chosen).size(); ++route) {
        strategy.camera = static_cast<CameraRoute>(route);
        if (!camera_routes && strategy.camera != chosen) continue;
        builds.push_back(std::async(std::launch::async, path_kernels, std::ref(library), strategy, trace));
    }
    Film::prepare(library);
    std::vector<PathKernels> variants;
    variants.reserve(builds.size());
    for (auto& build : builds) variants.push_back(build.get());
    return variants;
}

}  // namespace

struct FrameInFlight {
    FrameReport report;
    std::optional<double> camera_host_ms;
    Batch batch;
};

struct Renderer::State {
    State(const Context& on, const Scene& source, const Strategy& first, const TraceSettings& trace,
          const RenderOptions& options)
        : context(on),
          scene(upload_scene(context, source, options,
                             [&](KernelLibrary& library) {
                                 variants = build_variants(library, first, trace, options.switchable_camera);
                             })),
          totals(context.create_pinned("the totals", max_frames_in_flight * sizeof(gpu::Totals))),
          camera(context, max_frames_in_flight),
          queue(context),
          tracer(context, scene, queue),
          film(context, *scene.kernels, queue),
          strategy(first),
          view{.trace = trace} {
        scene.triangle_sources = {};
        choose_kernels();
        // Some drivers finish compiling at the first launch.
        for (const PathKernels& variant : variants) tracer.trace(variant, camera, gpu::View{.bounces = 1}, gpu::Wave{});
        queue.finish();
    }

    void choose_kernels() {
        const Defines variant = variant_of(strategy, view.trace);
        PathKernels& known = chosen_before[{strategy.pipeline, variant}];
        if (!known.first) known = path_kernels(*scene.kernels, strategy, view.trace);
        kernels = known;
        tracer.reserve_for(kernels);
    }

    FrameReport collect() {
        FrameInFlight frame = std::move(frames.front());
        frames.pop_front();
        const std::vector<CommandTimes> times = frame.batch.times();
        FrameReport& report = frame.report;
        report.stages = stage_times(times);
        if (frame.camera_host_ms)
            report.stages.insert(report.stages.begin(), {CameraFeed::stage, frame.camera_host_ms, true});
        report.device_ms = span_ms(times);
        const gpu::Totals now = totals_of(report.number)[0];
        report.rays = now.rays - booked.rays;
        report.dropped_samples = now.dropped_samples - booked.dropped_samples;
        booked = now;
        return std::move(report);
    }

    std::span<gpu::Totals> totals_of(uint64_t frame) const {
        return totals.as<gpu::Totals>().subspan(frame % max_frames_in_flight, 1);
    }

    Context context;
    std::vector<PathKernels> variants;
    DeviceScene scene;
    PinnedMemory totals;
    CameraFeed camera;
    Queue queue;  ///< after the host memory that its commands use
    Tracer tracer;
    Film film;

    Strategy strategy;
    View view;
    PathKernels kernels;
    std::map<std::pair<Pipeline, Defines>, PathKernels> chosen_before;
    std::deque<FrameInFlight> frames;
    uint64_t submitted = 0;
    gpu::Totals booked{};
};

Renderer::Renderer(const Context& context, const Scene& scene, const Strategy& strategy, const TraceSettings& trace,
                   const RenderOptions& options)
    : state_(std::make_unique<State>(context, scene, strategy, trace, options)) {}

Renderer::~Renderer() = default;

void Renderer::set_view(const View& view) {
    State& state = *state_;
    if (view == state.view) return;
    check_view(view);
    state.film.reset(view.rendered_region().size, view.trace.layer);
    if (std::exchange(state.view, view).trace != view.trace) state.choose_kernels();
}

void Renderer::set_strategy(const Strategy& strategy) {
    if (std::exchange(state_->strategy, strategy) != strategy) state_->choose_kernels();
}

void Renderer::restart() {
    state_->film.reset(state_->view.rendered_region().size, state_->view.trace.layer);
}

uint64_t Renderer::submit(const FrameRequest& request) {
    State& state = *state_;
    if (state.frames.size() == max_frames_in_flight) throw std::logic_error("too many frames in flight");
    const View& view = state.view;
    FrameInFlight frame{{.number = state.submitted++, .strategy = state.strategy}};

    if (request.samples > 0) {
        const gpu::View packed = pack_view(view);
        state.camera.send(state.queue, state.strategy.camera, pack_camera(view.camera, view.size));
        for (const gpu::Wave& wave : state.tracer.plan(tiled_pixels(view.rendered_region().size),
                                                       view.first_sample + state.film.samples(), request.samples)) {
            state.tracer.trace(state.kernels, state.camera, packed, wave);
            state.film.accumulate(packed, wave, view.first_sample, state.tracer.output());
        }
        if (state.strategy.camera == CameraRoute::value) frame.camera_host_ms = state.camera.host_ms();
    }
    if (request.display) state.film.show(*request.display, request.target);
    state.queue.read("ray count", state.film.totals(), std::as_writable_bytes(state.totals_of(frame.report.number)));

    frame.report.accumulated_samples = state.film.samples();
    frame.batch = state.queue.submit();
    return state.frames.emplace_back(std::move(frame)).report.number;
}

size_t Renderer::frames_in_flight() const {
    return state_->frames.size();
}

std::optional<FrameReport> Renderer::poll() {
    if (state_->frames.empty() || !state_->frames.front().batch.is_complete()) return std::nullopt;
    return state_->collect();
}

FrameReport Renderer::wait() {
    state_->frames.at(0).batch.wait();
    return state_->collect();
}

uint32_t Renderer::accumulated_samples() const {
    return state_->film.samples();
}

FloatImage Renderer::read_radiance() {
    return state_->film.read_radiance();
}

ByteImage Renderer::read_picture(const DisplaySettings& display) {
    const ivec2 size = state_->view.rendered_region().size;
    ByteImage picture(size.x, size.y);
    state_->film.show(display, std::as_writable_bytes(std::span(picture.pixels)));
    state_->queue.finish();
    return picture;
}

const std::vector<std::string>& Renderer::warnings() const {
    return state_->scene.warnings;
}

}  // namespace rayscope

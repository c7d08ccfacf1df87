#include "render/renderer.hpp"

#include <utility>

#include "render/frame_kernels.hpp"
#include "render/passes/passes.hpp"
#include "render/scene_updater.hpp"
#include "render/world_packer.hpp"

namespace rayscope {
namespace {

/// A view of one pixel that needs the same kernels as the first real one.
View warm_up_view(const TraceSettings& trace, const RenderOptions& options) {
    View view;
    view.size = {1, 1};
    view.trace = trace;
    view.denoises = options.denoises && trace.layer == Layer::picture;
    view.denoiser = options.denoiser;
    view.extra_layers = options.extra_layers;
    return view;
}

}  // namespace

Renderer::Renderer(const Context& context, const Scene& scene, const Strategy& strategy, const TraceSettings& trace,
                   const RenderOptions& options)
    : frame_(std::make_unique<FrameState>(context, max_frames_in_flight, options.buffer_pool)), method_{strategy} {
    View view = warm_up_view(trace, options);
    Strategy& first = method_.strategy;
    if (options.starts_quickly && device_builds_sooner(context.device(), scene, options))
        first.builder = Builder::device;
    scene_ =
        std::make_unique<DeviceScene>(upload_scene(context, scene, options, first.builder, [&](KernelLibrary& library) {
            if (options.starts_quickly) choose_quick_kernels(library, first, view, options.may_draft);
            auto others = on_own_thread([&] {
                if (strategy.kernels == Kernels::general) complete_general_kernels(library, strategy, view);
            });
            build_kernels(library, first, view);
            others.get();
        }));
    first_method_ = method_;
    frame_->scene = scene_.get();
    frame_->kernels = scene_->kernels.get();
    frame_->strategy = first;
    if (options.movers) {
        updater_ = std::make_unique<SceneUpdater>(scene, *scene_, *frame_);
    } else {
        scene_->layout = {.texels = std::move(scene_->layout.texels)};
    }

    // Some drivers finish compiling a kernel when it is first launched, so this renders one pixel.
    empty_film(view, false);
    submit({});
    wait();
    submitted_ = 0;
    restart();
}

Renderer::~Renderer() = default;

bool Renderer::has_tree(Builder builder) const {
    return scene_->trees->latest(builder) != nullptr;
}

void Renderer::prepare_tree(Builder builder) const {
    scene_->trees->build(builder, &frame_->queue, true);
}

void Renderer::use_latest_tree() {
    const std::shared_ptr<SceneTree> tree = scene_->trees->latest(method_.strategy.builder);
    if (tree->bvh.full_nodes.object != scene_->arrays.full_nodes.device.object) worlds_.reset();
    scene_->use_tree(*tree);
    if (!updater_) return;
    updater_->refitter().fit(tree);
    updater_->refitter().measure();
}

std::function<void()> Renderer::tree_repair(bool is_at_rest) {
    if (!updater_) return nullptr;
    const Builder builder = method_.strategy.builder;
    const std::shared_ptr<SceneTree> tree = scene_->trees->latest(builder);
    Refitter& refitter = updater_->refitter();
    const GeometryLayout& layout = scene_->layout.geometry;
    if (refitter.has_spoilt(tree) &&
        has_room_to_build(device(), layout.offsets.back().pair + layout.placements.size())) {
        return [this, builder, groups = leaf_groups(layout), spoilt = refitter.spoilt_groups()] {
            scene_->trees->rebuild(builder, frame_->queue, groups, spoilt);
        };
    }
    if (!is_at_rest || builder != Builder::host || !tree->rebuilt_groups.contains(0)) return nullptr;
    return [this] { scene_->trees->build(Builder::host, &frame_->queue, false); };
}

KernelLibrary& Renderer::library_of(const Method& method) const {
    return method.kernels ? *method.kernels : *scene_->kernels;
}

/// The denoiser would gain nothing from the same samples again. So if `continues_sequence` is set, the new film of a
/// denoised view starts where the old film's samples ended.
void Renderer::empty_film(const View& view, bool continues_sequence) {
    FrameState& frame = *frame_;
    const uint32_t used = frame.film.first_sample - frame.view.first_sample + frame.film.samples;
    const uint32_t skipped = continues_sequence && view.denoises_each_sample() ? used % max_samples : 0;
    frame.view = view_ = view;
    frame.view.size = view.traced_size();
    frame.upscaled_size = view.size;
    frame.active_tiles.reset();
    noisy_share_ = 1;
    frame.film = {.bounds = film_bounds(frame.view, frame.strategy), .first_sample = view.first_sample + skipped};
}

void Renderer::set_view(const View& view) {
    FrameState& frame = *frame_;
    if (view == view_) return;
    check_view(view);
    if (!view.has_same_kernels(view_)) {
        prepare(method_, view);
        ++frame.revisions.history;
    }
    ++frame.revisions.view;
    keep_surroundings(frame, view);
    empty_film(view, true);
}

void Renderer::set_method(const Method& method) {
    if (method == method_) return;
    FrameState& frame = *frame_;
    prepare(method, frame.view);
    method_ = method;
    frame.strategy = method.strategy;
    frame.kernels = &library_of(method);
    if (film_bounds(frame.view, method.strategy) != frame.film.bounds) restart();
}

void Renderer::update(const Scene& scene, const SceneChanges& changes) {
    if (!updater_) throw std::logic_error("a renderer without RenderOptions::movers cannot follow a scene");
    updater_->follow(scene, changes);
    worlds_.reset();
    ++frame_->revisions.scene;
    empty_film(view(), true);
}

void Renderer::look_ahead(const Scene& scene) {
    update(scene);
    const auto keep = [&](const Memory& now, Memory& next) {
        if (!next.object) next = frame_->context.create_buffer("the next frame's pose", now.bytes);
        frame_->queue.copy(scene_upload_stage, now, next, 0, now.bytes);
    };
    keep(scene_->arrays.vertices.device, scene_->next_vertices);
    keep(scene_->arrays.instances.device, scene_->next_instances);
}

void Renderer::set_worlds(const Scene& scene, const Worlds& worlds) {
    if (!updater_) throw std::logic_error("a renderer without RenderOptions::movers has no worlds");
    use_latest_tree();
    if (!worlds_) worlds_ = std::make_unique<WorldPacker>(scene, *scene_, *frame_);
    worlds_->send(scene, worlds);
    ++frame_->revisions.scene;
    restart();
}

size_t Renderer::max_batch(const View& view, const Worlds& worlds) const {
    // The guide and the filter learn about one view.
    if (view.trace.guiding || view.denoises_each_sample()) return 1;
    constexpr size_t max_views = 4096, max_world_bytes = 16 << 20;
    const size_t pixels = Region{.size = divide_up(view.size, tile_size) * tile_size}.pixel_count();
    size_t views = std::min(wave_capacity(device()) / pixels, max_views);
    if (view.denoises)
        views = std::min(views, 2 * wave_capacity(device()) / Region{.size = largest_padded_size(view)}.pixel_count());
    if (worlds.differ()) views = std::min(views, max_world_bytes / bytes_per_world(*scene_, worlds));
    return std::max<size_t>(views, 1);
}

bool Renderer::can_follow(const Scene& scene) const {
    return updater_ && updater_->can_follow(scene);
}

void Renderer::restart() {
    ++frame_->revisions.history;
    empty_film(view(), false);
}

std::shared_ptr<KernelLibrary> Renderer::load_kernels(KernelSources sources) const {
    return std::make_shared<KernelLibrary>(frame_->context, std::move(sources), scene_->kernels->features());
}

void Renderer::prepare(const Method& method, const View& view) const {
    prepare_tree(method.strategy.builder);
    build_kernels(library_of(method), method.strategy, view, picks_with(method));
}

bool Renderer::is_compiled(const Method& method, const View& view) const {
    KernelLibrary& library = library_of(method);
    const auto is_ready = [&](const KernelChoice& kernel) { return library.is_compiled(kernel); };
    return are_compiled(library, method.strategy, view) &&
           (!wants_guide_ || std::ranges::all_of(guided_kernels(device(), method.strategy, view), is_ready));
}

/// prepare_for_editing builds the kernel that picks, but only for the renderer's first method. Some others need their
/// own.
bool Renderer::picks_with(const Method& method) const {
    const Strategy &strategy = method.strategy, &first = first_method_.strategy;
    return updater_ && (method.kernels || strategy.warps != first.warps || strategy.kernels != first.kernels);
}

void Renderer::prepare_for_editing() const {
    build_kernels(*scene_->kernels, first_method_.strategy, {}, true);
    scene_->kernels->build(Poser::kernels(), general_variant());
}

std::vector<const Kernel*> Renderer::kernels(const Method& method, const View& view) const {
    KernelLibrary& library = library_of(method);
    build_kernels(library, method.strategy, view, picks_with(method));
    std::vector<const Kernel*> kernels = unguided_kernels(library, method.strategy, view);
    if (!wants_guide_) return kernels;
    for (const auto& [name, variant] : guided_kernels(device(), method.strategy, view)) {
        kernels.push_back(&library.get(name, variant));
    }
    return kernels;
}

uint64_t Renderer::submit(const FrameRequest& request) {
    if (in_flight_.size() == max_frames_in_flight) throw std::logic_error("too many frames in flight");
    FrameState& frame = *frame_;
    frame.request = request;
    if (view_.upscales) frame.request.undenoised_share = 0;
    frame.on_completion.clear();
    use_latest_tree();
    enqueue_passes(frame,
                   frame_passes({.device = device(),
                                 .view = frame.view,
                                 .strategy = frame.strategy,
                                 .features = frame.kernels->features(),
                                 .traces = request.samples > 0,
                                 .picks = request.pick.has_value(),
                                 .displays = request.display.has_value(),
                                 .guides = request.samples > 0 &&
                                           may_be_guided(frame.view, frame.next_sample() + request.samples - 1)}));
    if (request.samples > 0) {
        scene_->has_moved = false;
        wants_guide_ = frame.wants_guide;
    }
    frame.request.present = nullptr;

    const FrameReport report{
        .number = submitted_, .strategy = frame.strategy, .accumulated_samples = frame.film.samples};
    in_flight_.push_back({report, frame.queue.submit(), std::move(frame.on_completion)});
    frame.staging.end_frame();
    return submitted_++;
}

FrameReport Renderer::collect() {
    FrameInFlight frame = std::move(in_flight_.front());
    in_flight_.pop_front();
    frame.report.times = times_by_stage(frame.submission.times());
    for (const auto& complete : frame.on_completion) complete(frame.report);
    return std::move(frame.report);
}

std::optional<FrameReport> Renderer::poll() {
    if (in_flight_.empty() || !in_flight_.front().submission.is_complete()) return std::nullopt;
    return collect();
}

FrameReport Renderer::wait() {
    in_flight_.at(0).submission.wait();
    return collect();
}

void Renderer::abandon_frames() {
    try {
        while (frames_in_flight() > 0) wait();
    } catch (const Error&) {
        in_flight_.clear();
    }
}

void Renderer::release_frame_buffers() {
    frame_->release_large_buffers();
}

Queue& Renderer::queue() {
    return frame_->queue;
}

NoiseCheck Renderer::check_noise() {
    const NoiseCheck check = choose_tiles(*frame_);
    noisy_share_ = check.noisy_share;
    return check;
}

void Renderer::load_noise(std::span<const gpu::PixelNoise> noise) {
    rayscope::load_noise(*frame_, noise);
}

uint32_t Renderer::accumulated_samples() const {
    return frame_->film.samples;
}

/// A frame that is not shown leaves the network's work undone.
void Renderer::read_shown(const std::function<void()>& read) {
    if (view_.uses(Denoiser::network) && view_.is_denoised_by_renderer())
        enqueue_passes(*frame_, {denoise_film(upscale())});
    use_shown_film(*frame_, read);
}

LayerImage Renderer::read_layer(Layer layer) {
    LayerImage image;
    read_shown([&] { image = read_film(*frame_, layer); });
    return image;
}

ByteImage Renderer::read_picture(const DisplaySettings& display) {
    ByteImage picture;
    read_shown([&] { picture = read_shown_film(*frame_, display); });
    return picture;
}

const Memory& Renderer::pack_layer(const LayerFormat& format, const DisplaySettings& display) {
    if (view_.uses(Denoiser::network)) enqueue_passes(*frame_, {denoise_film()});
    return pack_film(*frame_, format, display);
}

float Renderer::typical_light() {
    float light = 0;
    read_shown([&] { light = read_typical_light(*frame_); });
    return light;
}

SceneLight Renderer::light() const {
    return scene_->arrays.light;
}

std::vector<vec4> Renderer::read_flows() {
    std::vector<vec4> flows(frame_->film.bounds.pixel_count());
    frame_->queue.read("read back", frame_->buffer(buffers::flows), std::as_writable_bytes(std::span(flows)));
    frame_->queue.finish();
    return flows;
}

const Device& Renderer::device() const {
    return frame_->context.device();
}

std::vector<KernelMemory> Renderer::kernel_memory() const {
    std::vector<KernelMemory> sizes;
    for (const Kernel* kernel : unguided_kernels(library_of(method_), method_.strategy, view())) {
        sizes.push_back(kernel->memory(device()));
    }
    return sizes;
}

uint64_t Renderer::scene_bytes() const {
    return scene_->device_bytes();
}

const std::vector<std::string>& Renderer::warnings() const {
    return scene_->warnings;
}

std::optional<int> Renderer::texture_limit() const {
    const TexelLayout& texels = scene_->layout.texels;
    if (!texels.warning) return std::nullopt;
    int longest = 0;
    for (const auto& [chain, location] : texels.chains) longest = std::max({longest, location.size.x, location.size.y});
    return longest;
}

std::shared_ptr<KernelLibrary> Renderer::own_kernels() const {
    return scene_->kernels;
}

size_t Renderer::max_layers(const View& view) const {
    const Device& on = device();
    const uint64_t room = std::min(on.max_allocation, (on.global_memory - scene_bytes()) / 2);
    const uint64_t pixels = std::max<uint64_t>(film_bounds(view, method_.strategy).pixel_count(), wave_capacity(on));
    return std::max<uint64_t>(room / (pixels * buffers::sums.element_bytes), 1);
}

}  // namespace rayscope

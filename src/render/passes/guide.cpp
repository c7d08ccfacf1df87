// Trains the guide, from which paths learn where the light comes from. docs/guiding.md explains the method.
//
// It learns from paths of its own, in passes. For a single picture, the passes follow a fixed schedule, so that what
// the guide knows at a sample depends only on the scene, the full view, the seed and the sample's index. A part or a
// region of a render simply repeats them. For a live view, there is a small pass before each step.

#include <bit>

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr std::string_view training_stage = "guide training";
constexpr std::string_view update_stage = "guide update";

constexpr KernelName probe_kernel{"guide_probe", "probe_enclosure"};
constexpr KernelName train_kernel{"guide_training", "train_guide"};
constexpr KernelName add_cells_kernel{"guide_update", "add_cells"};
constexpr KernelName count_cells_kernel{"guide_update", "count_cells"};
constexpr KernelName update_cells_kernel{"guide_update", "update_cells"};

constexpr PassBuffer sums_buffer{"guide_sums", "the guide", Per::frame, GUIDE_CELLS * sizeof(gpu::GuideSums)};
constexpr PassBuffer candidates_buffer{"guide_candidates", "the guide", Per::frame,
                                       sizeof(gpu::GuideCandidate) << GUIDE_SLOT_BITS};
constexpr PassBuffer new_slots_buffer{"guide_new_slots", "the guide", Per::frame, GUIDE_CELLS * sizeof(uint32_t)};
constexpr PassBuffer removed_buffer{"guide_removed_cells", "the guide", Per::frame, GUIDE_CELLS * sizeof(uint32_t)};
constexpr PassBuffer counters_buffer{"guide_counters", "the guide", Per::frame, sizeof(gpu::GuideCounters)};
constexpr PassBuffer probe_buffer{"probe_counts", "the guide", Per::frame, sizeof(gpu::ProbeCounts)};

/// The guide has learned enough about a single picture after this many paths.
constexpr uint32_t max_training_paths = 1 << 22;

/// It has learned enough about a live view that has stood still for this many samples.
constexpr uint32_t live_training_samples = 512;

/// A single picture has at least this many paths of its own for each training path.
constexpr uint32_t paths_per_training_path = 6;

constexpr uint32_t smallest_pass = 1 << 11;
constexpr uint32_t largest_pass = 1 << 18;

/// The weight that the earlier passes keep after each new one. A live view forgets only for some passes after the scene
/// has changed, so that it keeps what it knows of the places that are out of sight.
constexpr float decay = 0.85f;
constexpr uint32_t passes_of_forgetting = 24;

/// The guide is used if at least this fraction of the diffuse bounces from the surfaces in view hit something.
constexpr float min_enclosure = 0.6f;

/// A live view needs less to keep the guide on, so that it does not switch back and forth in a doorway.
constexpr float enclosure_to_stay_on = 0.45f;
constexpr uint32_t steps_between_probes = 16;

/// In a live, denoised view, the guide is a radiance cache for this many samples. Later samples outweigh their bias.
constexpr uint32_t cached_samples = 8;

/// All that the guide of a single picture depends on, besides the number of passes.
struct Subject {
    Camera camera;
    ivec2 size{0};
    TraceSettings trace;
    uint64_t scene_revision = 0;
    bool is_live = false;

    bool operator==(const Subject&) const = default;
};

Subject subject_of(const FrameState& frame) {
    Subject subject{frame.view.camera, frame.view.size, frame.view.trace, frame.revisions.scene, frame.view.is_live};
    subject.trace.layer = Layer::picture;
    return subject;
}

struct Enclosure {
    Subject subject;  ///< that was probed last
    uint64_t history = 0;
    uint32_t steps_since_probe = 0;
    bool is_enclosed = false;
};

struct Training {
    Subject subject;
    uint32_t paths = 0;  ///< that the guide has learned from
    uint32_t passes_since_edit = 0;
};

/// The most training paths that may have been traced before this sample.
uint32_t training_budget(ivec2 size, uint32_t sample) {
    if (sample < first_guided_sample(size)) return 0;
    return std::min<uint64_t>(Region{.size = size}.pixel_count() * sample / paths_per_training_path,
                              max_training_paths);
}

/// Larger cells learn their directions with less noise. But a small picture has too few paths to make enough of them,
/// and a live view also uses them as a cache, and shows their errors.
uint32_t visits_for_cell(const View& view) {
    return view.is_live || Region{.size = view.size}.pixel_count() < 1 << 17 ? 1024 : 2048;
}

/// The first passes are small, because each lets the cells get smaller and carries the light one bounce further.
uint32_t size_of_pass(uint32_t paths_before) {
    return std::clamp(std::bit_floor(paths_before / 3), smallest_pass, largest_pass);
}

/// For a single picture, training must give the same bits with every strategy, or the strategies would not give the
/// same image. So its kernels are the general ones, which no new scene has to wait for. A live view may use the faster
/// ones.
KernelVariant training_variant(const Device& device, const Strategy& strategy, const View& view) {
    Strategy fixed = strategy_for(device);
    fixed.kernels = view.is_live ? strategy.kernels : Kernels::general;
    return KernelVariant(fixed, {.has_worlds = view.has_worlds}).guided();
}

KernelVariant variant_of_passes(const FrameState& frame) {
    return training_variant(frame.context.device(), frame.strategy, frame.view);
}

Range range_of(const FrameState& frame, size_t items) {
    return {{items, 1, 1}, {frame.context.device().is_cpu ? 8u : 32u, 1, 1}};
}

bool may_wait(const FrameState& frame) {
    return frame.request.may_wait || !frame.view.is_live;
}

/// Most renders are too short or too open for the guide, so its kernels are built only when they are needed. Returns
/// false if that is left to the caller of the renderer.
bool obtain_kernels(FrameState& frame, std::vector<KernelChoice> kernels) {
    KernelLibrary& library = *frame.kernels;
    std::erase_if(kernels, [&](const KernelChoice& kernel) { return library.is_built(kernel.name, kernel.variant); });
    if (kernels.empty()) return true;
    const auto build = [&library, kernels] { library.build(kernels); };
    if (may_wait(frame)) {
        build();
    } else {
        frame.on_completion.emplace_back([build](FrameReport& report) { report.build_missing_kernels = build; });
    }
    return may_wait(frame);
}

void probe(PassContext& pass, Enclosure& enclosure) {
    FrameState& frame = pass.frame;
    frame.queue.clear(training_stage, frame.buffer(probe_buffer));
    pass.launch(probe_kernel, range_of(frame, GUIDE_PROBES),
                {{"eye", pack_camera(frame.view.camera, frame.view.size)}});
    const auto* counts = frame.staging.read<gpu::ProbeCounts>(training_stage, frame.buffer(probe_buffer));
    const float needed = frame.view.is_live && enclosure.is_enclosed ? enclosure_to_stay_on : min_enclosure;
    const auto judge = [counts, needed, &enclosure] {
        enclosure.is_enclosed = counts->second_hits > needed * counts->first_hits;
    };
    if (may_wait(frame)) {
        frame.queue.wait();
        judge();
    } else {
        frame.on_completion.emplace_back([judge](FrameReport&) { judge(); });
    }
}

/// A live view goes by the last answer for a while.
bool is_enclosed(PassContext& pass) {
    FrameState& frame = pass.frame;
    auto& enclosure = frame.state<Enclosure>();
    const Subject subject = subject_of(frame);
    const bool is_recent = subject.is_live && enclosure.history == frame.revisions.history &&
                           ++enclosure.steps_since_probe < steps_between_probes;
    if (subject != enclosure.subject && !is_recent &&
        obtain_kernels(frame, {{probe_kernel, variant_of_passes(frame)}})) {
        enclosure = {subject, frame.revisions.history, 0, enclosure.is_enclosed};
        probe(pass, enclosure);
    }
    return enclosure.is_enclosed;
}

void train(PassContext& pass, Training& training, uint32_t paths) {
    FrameState& frame = pass.frame;
    if (training.paths == 0) {
        for (const PassBuffer& buffer : {buffers::guide_slots, candidates_buffer, counters_buffer}) {
            frame.queue.clear(update_stage, frame.buffer(buffer));
        }
    }
    pass.launch(train_kernel, range_of(frame, paths),
                {{"eye", pack_camera(frame.view.camera, frame.view.size)},
                 {"first_path", training.paths},
                 {"path_count", paths}});
    pass.enqueue_body();
    // The count only numbers the paths of a live view, so it may wrap around, but 0 stands for an empty guide.
    training.paths = std::max(training.paths + paths, 1u);
}

void train_on_schedule(PassContext& pass, Training& training) {
    const Subject subject = subject_of(pass.frame);
    const uint32_t budget = training_budget(subject.size, pass.frame.next_sample());
    if (subject != training.subject || training.paths > budget) training = {subject};
    while (training.paths + size_of_pass(training.paths) <= budget) train(pass, training, size_of_pass(training.paths));
}

void train_live(PassContext& pass, Training& training) {
    const Subject subject = subject_of(pass.frame);
    if (subject.trace != training.subject.trace || !training.subject.is_live) training = {subject};
    if (subject.scene_revision != training.subject.scene_revision) training.passes_since_edit = 0;
    training.subject = subject;
    if (pass.frame.film.samples >= live_training_samples && training.paths > 0) return;

    // A pass takes as long as its longest path until there are about four warps for each of a GPU's compute units.
    const Device& device = pass.frame.context.device();
    const size_t free_paths = device.is_cpu ? 0 : 128 * device.compute_units;
    const auto paths = std::clamp<uint32_t>(std::max(Region{.size = subject.size}.pixel_count() / 32, free_paths),
                                            smallest_pass, largest_pass);
    train(pass, training, paths);
    ++training.passes_since_edit;
}

void enqueue_training(PassContext& pass) {
    FrameState& frame = pass.frame;
    frame.wants_guide = may_be_guided(frame.view, frame.next_sample()) && is_enclosed(pass);
    frame.is_guided =
        frame.wants_guide && obtain_kernels(frame, guided_kernels(frame.context.device(), frame.strategy, frame.view));
    if (!frame.is_guided) return;
    (frame.view.is_live ? train_live : train_on_schedule)(pass, frame.state<Training>());
}

Pass update_guide() {
    const auto enqueue = [](PassContext& pass) {
        const bool forgets =
            !pass.frame.view.is_live || pass.frame.state<Training>().passes_since_edit < passes_of_forgetting;
        pass.launch(add_cells_kernel, range_of(pass.frame, GUIDE_CELLS));
        pass.launch(count_cells_kernel, one_work_item);
        pass.launch(update_cells_kernel, range_of(pass.frame, GUIDE_CELLS), {{"decay", forgets ? decay : 1.0f}});
    };
    return {.name = update_stage,
            .kernels = {add_cells_kernel, count_cells_kernel, update_cells_kernel},
            .reads = {new_slots_buffer},
            .writes = {buffers::guide_slots, buffers::guide_cells, sums_buffer, candidates_buffer, removed_buffer,
                       counters_buffer},
            .enqueue = enqueue,
            .variant = variant_of_passes};
}

}  // namespace

/// A small picture has too few paths to pay for training until it has many samples. A large one starts early, because
/// its first unguided samples stay in the picture with all their noise.
uint32_t first_guided_sample(ivec2 size) {
    const size_t pixels = Region{.size = size}.pixel_count();
    return std::bit_ceil(std::max((size_t{1} << 17) / pixels, std::clamp<size_t>((1 << 22) / pixels, 1, 16)));
}

bool may_be_guided(const View& view, uint32_t sample) {
    const TraceSettings& trace = view.trace;
    return trace.guiding && !view.is_draft && trace.integrator == Integrator::path && trace.bounces > 0 &&
           view.renders(Layer::picture) && (view.is_live || training_budget(view.size, sample) > 0);
}

uint32_t samples_until_training(const View& view, uint32_t sample) {
    const uint32_t budget = training_budget(view.size, sample);
    if (view.is_live || budget >= max_training_paths) return UINT32_MAX;
    if (budget == 0) return first_guided_sample(view.size) - sample;
    uint64_t paths = 0;
    while (paths <= budget) paths += size_of_pass(paths);
    const uint64_t pixels = Region{.size = view.size}.pixel_count();
    return std::max<int64_t>(divide_up(paths * paths_per_training_path, pixels) - sample, 1);
}

std::vector<KernelChoice> guided_kernels(const Device& device, const Strategy& strategy, const View& view) {
    const KernelVariant training = training_variant(device, strategy, view);
    return {{shading_kernel(strategy), KernelVariant(strategy, view).guided()},
            {probe_kernel, training},
            {train_kernel, training},
            {update_cells_kernel, training}};
}

gpu::GuideView pack_guide_view(const FrameState& frame) {
    const View& view = frame.view;
    const float height = 2 * half_image_height(view.camera);
    const bool is_orthographic = view.camera.orthographic_height > 0;
    // Paths also reach the surfaces around the view, so a long lens must not make the cells tiny.
    return {.eye = {view.camera.position, 1},
            .height_at_eye = is_orthographic ? height : 0,
            .height_per_distance = is_orthographic ? 0 : std::clamp(height, 0.25f, 1.0f),
            .is_cache = view.is_live && view.denoises && frame.film.samples < cached_samples,
            .visits_for_cell = visits_for_cell(view)};
}

Pass train_guide() {
    return {.name = training_stage,
            .kernels = {probe_kernel, train_kernel},
            .reads = {buffers::camera_media},
            .writes = {buffers::guide_slots, buffers::guide_cells, sums_buffer, candidates_buffer, new_slots_buffer,
                       counters_buffer, probe_buffer},
            .enqueue = enqueue_training,
            .variant = variant_of_passes,
            .body = {update_guide()}};
}

}  // namespace rayscope

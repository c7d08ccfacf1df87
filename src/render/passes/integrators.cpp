// The passes that turn the G-buffer into samples: the two pipelines that trace paths, and the other layers.

#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr KernelName shade_kernel{"shade_hits", "shade_hits"};
constexpr KernelName secondary_rays_kernel{"secondary_rays", "secondary_rays"};
constexpr KernelName megakernel_kernel{"megakernel", "megakernel"};
constexpr KernelName draft_kernel{"draft", "shade_draft"};
constexpr KernelName layers_kernel{"layers", "evaluate_layers"};

static_assert(max_bounces <= 256, "pack_mis keeps the bounces that are left in one byte");

template <class Entry>
constexpr PassBuffer queue_of(std::string_view name, bool is_used = true) {
    return {name, "the paths in flight", is_used ? Per::path : Per::frame, sizeof(Entry)};
}

/// The wavefront's queues. Shading reads `rays` and `paths`, and appends to `next_rays` and `next_paths`.
namespace queues {
constexpr PassBuffer rays = queue_of<gpu::QueuedRay>("rays");
constexpr PassBuffer paths = queue_of<gpu::QueuedPath>("paths");
constexpr PassBuffer hits = queue_of<gpu::QueuedHit>("hits");
constexpr PassBuffer hit_distances = queue_of<float>("hit_distances");
constexpr PassBuffer next_rays = queue_of<gpu::QueuedRay>("next_rays");
constexpr PassBuffer next_paths = queue_of<gpu::QueuedPath>("next_paths");
constexpr PassBuffer shadow_rays = queue_of<gpu::QueuedShadowRay>("shadow_rays");
constexpr PassBuffer shadow_lights = queue_of<gpu::QueuedLight>("shadow_lights");
}  // namespace queues

/// The queues that only scenes with glass or guided frames use. Otherwise the kernels get a single entry of each.
struct OptionalQueues {
    explicit OptionalQueues(const FramePlan& plan)
        : touching_faces(queue_of<uint16_t>("touching_faces", plan.has("HAS_GLASS"))),
          pane_distances(queue_of<float>("pane_distances", plan.has("HAS_THIN"))),
          next_pane_distances(queue_of<float>("next_pane_distances", plan.has("HAS_THIN"))),
          shadow_mis(queue_of<uint32_t>("shadow_mis", plan.has("HAS_THIN"))),
          guide_states(queue_of<uint32_t>("guide_states", plan.guides)),
          next_guide_states(queue_of<uint32_t>("next_guide_states", plan.guides)) {}

    PassBuffer touching_faces, pane_distances, next_pane_distances, shadow_mis, guide_states, next_guide_states;
};

/// Lets a pass that shades hits follow the guide, in the steps that are guided.
Pass following_guide(const FramePlan& plan, Pass pass) {
    if (!plan.guides) return pass;
    pass.reads.insert(pass.reads.end(), {buffers::guide_slots, buffers::guide_cells});
    pass.variant = [](const FrameState& frame) {
        return KernelVariant(frame.strategy, frame.view).guided(frame.is_guided);
    };
    return pass;
}

/// A round of the wavefront shades the hits that it has, and then traces the rays that shading queued.
struct Round {
    uint32_t index = 0;
    bool traces = true;
};

Pass shade_hits(const OptionalQueues& optional) {
    const auto enqueue = [optional](PassContext& pass) {
        FrameState& frame = pass.frame;
        pass.launch(shade_kernel, frame.wave.paths, {{"round_index", frame.state<Round>().index}});
        frame.swap(queues::rays, queues::next_rays);
        frame.swap(queues::paths, queues::next_paths);
        frame.swap(optional.pane_distances, optional.next_pane_distances);
        frame.swap(optional.guide_states, optional.next_guide_states);
    };
    return {.name = "shade",
            .kernels = {shade_kernel},
            .reads = {buffers::camera_media, buffers::gbuffer, queues::hits, queues::hit_distances,
                      optional.touching_faces},
            .writes = {buffers::samples, buffers::counters, queues::rays, queues::paths, queues::next_rays,
                       queues::next_paths, queues::shadow_rays, queues::shadow_lights, optional.pane_distances,
                       optional.next_pane_distances, optional.shadow_mis, optional.guide_states,
                       optional.next_guide_states},
            .enqueue = enqueue};
}

Pass trace_secondary_rays(const OptionalQueues& optional) {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        const Round round = frame.state<Round>();
        if (!round.traces) return;
        const gpu::Wave& wave = frame.wave.wave;
        const uint32_t paths_per_view = wave.tiles.width * wave.tiles.height * wave.samples;
        const Range range = stream_range(frame.context.device(), frame.strategy, frame.wave.paths.items[0]);
        pass.launch(secondary_rays_kernel, range, {{"round_index", round.index}, {"paths_per_view", paths_per_view}});
    };
    return {
        .name = "secondary rays",
        .kernels = {secondary_rays_kernel},
        .reads = {queues::rays, queues::shadow_rays, queues::shadow_lights, optional.shadow_mis},
        .writes = {buffers::samples, buffers::counters, queues::hits, queues::hit_distances, optional.touching_faces},
        .enqueue = enqueue};
}

}  // namespace

/// The lengths of the queues stay on the device, so the host never waits between rounds. It enqueues as many rounds as
/// the longest possible path needs, and the work-items past the end of a queue return at once.
Pass wavefront(const FramePlan& plan) {
    const OptionalQueues optional(plan);
    const auto enqueue = [](PassContext& pass) {
        const TraceSettings& trace = pass.frame.view.trace;
        const auto max_depth = static_cast<uint32_t>(trace.bounces);
        const uint32_t last = trace.integrator == Integrator::preview ? 0 : max_depth;
        for (uint32_t index = 0; index <= last; ++index) {
            pass.frame.state<Round>() = {index, index < max_depth};
            pass.enqueue_body();
        }
    };
    // The loop counts as the writer of the hits, because they go from the end of one round to the start of the next.
    return {.name = "wavefront",
            .writes = {queues::hits, queues::hit_distances, optional.touching_faces},
            .enqueue = enqueue,
            .body = {following_guide(plan, shade_hits(optional)), trace_secondary_rays(optional)}};
}

Pass megakernel(const FramePlan& plan) {
    return following_guide(
        plan, {.name = "megakernel",
               .kernels = {megakernel_kernel},
               .reads = {buffers::camera_media, buffers::gbuffer},
               .writes = {buffers::samples, buffers::counters},
               .enqueue = [](PassContext& pass) { pass.launch(megakernel_kernel, pass.frame.wave.paths); }});
}

KernelName shading_kernel(const Strategy& strategy) {
    return strategy.pipeline == Pipeline::wavefront ? shade_kernel : megakernel_kernel;
}

Pass catch_shadows() {
    static constexpr KernelName kernel{"shadow_catcher", "catch_shadows"};
    return {.name = "shadow catcher",
            .kernels = {kernel},
            .reads = {buffers::camera_media, buffers::gbuffer, buffers::samples},
            .writes = {buffers::samples, buffers::counters},
            .enqueue = [](PassContext& pass) { pass.launch(kernel, pass.frame.wave.paths); }};
}

Pass shade_draft() {
    return {.name = "draft",
            .kernels = {draft_kernel},
            .reads = {buffers::gbuffer},
            .writes = {buffers::samples},
            .enqueue = [](PassContext& pass) { pass.launch(draft_kernel, pass.frame.wave.paths); }};
}

Pass evaluate_layers() {
    return {.name = "layers",
            .kernels = {layers_kernel},
            .reads = {buffers::gbuffer},
            .writes = {buffers::samples},
            .enqueue = [](PassContext& pass) { pass.launch(layers_kernel, pass.frame.wave.paths); }};
}

}  // namespace rayscope

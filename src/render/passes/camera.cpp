// The passes that send the camera and trace its rays. They are the host's side of the `camera` and `upload` strategies.

#include <utility>

#include "core/stopwatch.hpp"
#include "render/passes/passes.hpp"

namespace rayscope {
namespace {

constexpr std::string_view camera_upload_stage = "camera upload";
constexpr std::string_view camera_media_stage = "camera media";
constexpr std::string_view exact_stage = "exact layers";
constexpr KernelName camera_rays_kernel{"camera_rays", "camera_rays"};
constexpr KernelName camera_media_kernel{"camera_media", "find_camera_media"};
constexpr KernelName exact_kernel{"exact_layers", "evaluate_exact_layers"};
constexpr KernelName pick_kernel{"pick", "pick"};
constexpr PassBuffer picked_buffer{"picked", "the picked surface", Per::frame, sizeof(gpu::Pick)};

/// What the buffer `camera_media` was last computed from.
struct CameraMediaInput {
    std::optional<vec3> position;  ///< none for a batch
    uint64_t scene_revision = 0;

    bool operator==(const CameraMediaInput&) const = default;
};

void launch_camera_rays(PassContext& pass, const View& view, const gpu::View& packed_view, const WaveLaunch& launch) {
    const gpu::Camera camera = pack_camera(view.camera, view.size);
    std::vector<KernelArgument> arguments{{"view", packed_view}, {"wave", launch.wave}};
    if (pass.frame.strategy.camera == CameraRoute::value) arguments.emplace_back("camera", camera);
    pass.launch(camera_rays_kernel, launch.pixels, arguments);
}

/// With `camera=value` the upload is only the setting of an argument. That is no command, so the host's clock times it.
void set_camera_argument(PassContext& pass, const gpu::Camera& camera) {
    Kernel& kernel = pass.kernel(camera_rays_kernel);
    const Stopwatch watch;
    kernel.set({"camera", camera});
    pass.frame.on_completion.emplace_back([ms = watch.milliseconds()](FrameReport& report) {
        report.times.stages.insert(report.times.stages.begin(), {camera_upload_stage, ms, true});
    });
}

Picked unpack(const gpu::Pick& found, ivec2 pixel, const DeviceScene& scene) {
    Picked picked{pixel, found.value};
    if (found.triangle == NONE) return picked;
    picked.surface = {found.position, found.material};
    if (scene.is_editable) {
        picked.surface->instance = scene.instance_table.scene_instance(found.instance, found.triangle);
    }
    return picked;
}

/// The G-buffer holds only the last wave, whose rays went through random points of their pixels. So this fills it again
/// with a wave of one ray, through the centre of the pixel.
void enqueue_pick(PassContext& pass) {
    FrameState& frame = pass.frame;
    const ivec2 pixel = frame.request.pick.value();
    View view = frame.view;
    view.region = {pixel, {1, 1}};
    gpu::View packed_view = pack_view(view);
    packed_view.through_pixel_centers = true;
    const WaveLaunch launch =
        plan_waves(view, {.workgroup = frame.strategy.workgroup}, wave_capacity(frame.context.device()), 0, 1).at(0);
    launch_camera_rays(pass, view, packed_view, launch);

    FilmArguments film(frame);
    const Region region = frame.view.rendered_region();
    if (glm::clamp(pixel, region.origin, region.origin + region.size - 1) != pixel) film.layer.samples = 0;
    pass.launch(pick_kernel, one_work_item, film.with({{"view", packed_view}, {"wave", launch.wave}}));
    const auto* found = frame.staging.read<gpu::Pick>("pick", frame.buffer(picked_buffer));
    frame.on_completion.emplace_back(
        [found, pixel, scene = frame.scene](FrameReport& report) { report.picked = unpack(*found, pixel, *scene); });
}

/// The scene's InstanceTable on the device.
struct SentInstanceTable {
    Memory first_triangles, scene_instances;
};

void enqueue_exact_layers(PassContext& pass) {
    FrameState& frame = pass.frame;
    if (frame.film.samples > 0) return;
    const DeviceScene& scene = *frame.scene;
    auto& table = frame.state<SentInstanceTable>();
    if (!table.first_triangles.object) {
        table = {frame.context.create_buffer_from("the instances' numbers", scene.instance_table.first_triangles),
                 frame.context.create_buffer_from("the instances' numbers", scene.instance_table.scene_instances)};
    }
    if (frame.view.batch.empty()) send_views(frame, exact_stage);
    gpu::View packed_view = pack_view(frame.view);
    packed_view.through_pixel_centers = true;
    const bool looks_ahead = scene.next_vertices.object && !frame.view.has_worlds;
    for (const WaveLaunch& wave : plan_waves(frame.view, frame.strategy, frame.wave_limit.paths(), 0, 1)) {
        frame.wave = wave;
        launch_camera_rays(pass, frame.view, packed_view, wave);
        pass.launch(exact_kernel, wave.pixels,
                    {{"wave", wave.wave},
                     {"film_bounds", pack_rect(frame.film.bounds)},
                     {"world_offset", vec4(scene.world_offset, 0)},
                     {"part_count", static_cast<uint32_t>(scene.instance_table.first_triangles.size())},
                     {"first_triangles", table.first_triangles},
                     {"scene_instances", table.scene_instances},
                     {"next_vertices", looks_ahead ? scene.next_vertices : scene.arrays.vertices.device},
                     {"next_instances", looks_ahead ? scene.next_instances
                                                    : scene.memory_of(scene.arrays.instances, frame.view.has_worlds)}});
        pass.enqueue_body();
    }
}

}  // namespace

void send_views(FrameState& frame, std::string_view stage) {
    const View& view = frame.view;
    const std::span cameras = view.batch.empty() ? std::span(&view.camera, 1) : std::span(view.batch);
    std::vector<gpu::BatchView> records;
    for (const Camera& camera : cameras) records.push_back(pack_batch_view(view, camera));
    records.push_back(pack_batch_view(view, view.next_camera.value_or(cameras.back())));
    frame.staging.write(stage, frame.buffer(batch_views_buffer), 0, std::as_bytes(std::span(records)));
}

Pass upload_camera() {
    const auto enqueue = [](PassContext& pass) {
        FrameState& frame = pass.frame;
        const gpu::Camera camera = pack_camera(frame.view.camera, frame.view.size);
        if (!frame.view.batch.empty() && frame.film.samples == 0) send_views(frame, camera_upload_stage);
        if (frame.strategy.camera == CameraRoute::value) return set_camera_argument(pass, camera);
        frame.staging.write(camera_upload_stage, frame.buffer(buffers::camera), 0, std::as_bytes(std::span(&camera, 1)),
                            frame.strategy.upload == Upload::blocking ? Queue::Blocks::yes : Queue::Blocks::no);
    };
    return {
        .name = camera_upload_stage, .kernels = {camera_rays_kernel}, .writes = {buffers::camera}, .enqueue = enqueue};
}

Pass find_camera_media(const FramePlan& plan) {
    Pass pass{.name = camera_media_stage, .writes = {buffers::camera_media}};
    // A new buffer holds zeros, which stand for the air.
    if (!plan.has("HAS_GLASS")) return pass;
    pass.kernels = {camera_media_kernel};
    pass.enqueue = [](PassContext& context) {
        FrameState& frame = context.frame;
        const Camera& camera = frame.view.camera;
        const vec3 position = camera.position + camera.near_distance * axes_of(camera).forward;
        const CameraMediaInput input{frame.view.batch.empty() ? std::optional(position) : std::nullopt,
                                     frame.revisions.scene};
        const bool is_known = std::exchange(frame.state<CameraMediaInput>(), input) == input;
        if (is_known && (input.position || frame.film.samples > 0)) return;
        if (input.position) send_views(frame, camera_media_stage);
        context.launch(camera_media_kernel,
                       {{size_t{CAMERA_MEDIA_RAYS} * frame.view.view_count(), 1, 1}, {CAMERA_MEDIA_RAYS, 1, 1}});
    };
    return pass;
}

Pass trace_camera_rays() {
    const auto enqueue = [](PassContext& pass) {
        launch_camera_rays(pass, pass.frame.view, pack_view(pass.frame.view), pass.frame.wave);
    };
    return {.name = "camera rays",
            .kernels = {camera_rays_kernel},
            .reads = {buffers::camera},
            .writes = {buffers::gbuffer},
            .enqueue = enqueue};
}

Pass trace_exact_layers() {
    return {.name = exact_stage,
            .kernels = {camera_rays_kernel, exact_kernel},
            .reads = {buffers::camera},
            .writes = {buffers::gbuffer, buffers::sums, buffers::dropped, buffers::reflectances},
            .enqueue = enqueue_exact_layers,
            .body = {count_rays()},
            .repeats_for_waves = true};
}

Pass pick(const FramePlan& plan) {
    Pass pass{.name = "pick",
              .kernels = {camera_rays_kernel, pick_kernel},
              .reads = film_buffers(plan),
              .writes = {buffers::gbuffer, picked_buffer},
              .enqueue = enqueue_pick};
    pass.reads.push_back(buffers::camera);
    return pass;
}

}  // namespace rayscope

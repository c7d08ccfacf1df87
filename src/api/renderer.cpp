#include <fmt/format.h>

#include "api/arguments.hpp"
#include "api/state.hpp"
#include "core/cancellation.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "core/system.hpp"
#include "export/views.hpp"

namespace rayscope::api {
namespace {

/// This keeps the size of a result in bytes far from overflowing.
constexpr double max_result_pixels = 0x1p40;

Context open_device(const std::string& choice) {
    const std::vector<Device> devices = list_devices();
    if (devices.empty())
        throw rayscope::Error("no OpenCL device can be used:\n- {}", fmt::join(survey_devices().obstacles, "\n- "));
    return Context(naming("device", [&] { return select_device(devices, choice); }));
}

/// Gives the job an array for each layer, and returns those by their names.
std::map<std::string, Array> allocate(RendererState& state, const Options& options, BatchJob& job) {
    const ivec2 size = job.view.size;
    const size_t pixels = job.cameras.size() * size.x * size.y;
    if (static_cast<double>(job.cameras.size()) * size.x * size.y > max_result_pixels) throw std::bad_alloc();
    std::map<std::string, Array> arrays;
    for (const std::string& name : options.layers) arrays[name];
    if (arrays.empty()) throw rayscope::Error("layers: there are none");
    std::vector<size_t> sizes;
    for (auto& [name, array] : arrays) {
        const LayerFormat format = job.arrays.emplace_back(LayerArray{to_layer_format(name)}).format;
        sizes.push_back(pixels * format.pixel_bytes());
        array.type = format.form == LayerFormat::Form::shown ? Array::Type::uint8
                     : format.is_integer()                   ? Array::Type::int32
                                                             : Array::Type::float32;
        array.shape = {std::ssize(job.cameras), size.y, size.x};
        if (format.channels() > 1) array.shape.push_back(format.channels());
    }
    if (options.to_cuda && !state.cuda_memory)
        state.cuda_memory = naming("output", [&] { return std::make_shared<cuda::MemoryPool>(state.context); });
    const auto shared =
        options.to_cuda ? state.cuda_memory->obtain(sizes) : std::vector<std::shared_ptr<cuda::SharedMemory>>();
    for (size_t i = 0; auto& [name, array] : arrays) {
        if (options.to_cuda) {
            array.data = {shared[i], shared[i]->address};
            array.cuda_device = state.cuda_memory->device();
            job.arrays[i].device = shared[i]->buffer;
        } else {
            array.data = system::allocate_large(sizes[i]);
            job.arrays[i].host = static_cast<std::byte*>(array.data.get());
        }
        ++i;
    }
    return arrays;
}

/// A camera that came as a matrix has no target to focus on.
void apply_lens(const Options& options, bool has_targets, std::vector<rayscope::Camera>& cameras) {
    for (rayscope::Camera& camera : cameras) {
        if (options.aperture) camera.aperture = in_range("aperture", *options.aperture, 0, max_coordinate);
        if (options.focus) camera.focus_distance = in_range("focus", *options.focus, 0, max_coordinate);
        if (camera.aperture > 0 && camera.focus_distance == 0 && !has_targets)
            throw rayscope::Error("aperture: it needs focus, the distance that is sharp");
    }
}

/// Makes the cameras for a scene that is posed, and may choose a size where the settings have none.
using CameraSource = std::function<std::vector<rayscope::Camera>(const rayscope::Scene&, std::optional<ivec2>& size)>;

Result render_with(RendererState& state, const Scene& source, const CameraSource& make_cameras, const Options& options,
                   const Worlds& worlds) {
    const std::scoped_lock lock(state.mutex);
    const CancellationScope scope(options.cancel);
    stop_if_cancelled();
    // A mistake in the options should not have to wait for the scene and its kernels.
    to_settings(options, {});
    std::ranges::for_each(options.layers, to_layer_format);
    ResidentScene& resident = state.make_resident(SceneState::of(source), options, !worlds.poses.empty());
    const rayscope::Scene& scene = resident.scene;
    Settings settings = to_settings(options, scene.settings);
    const std::vector<rayscope::Camera> cameras = make_cameras(scene, settings.size);
    const WorldLists lists(worlds, cameras.size(), scene);
    const auto denoiser = naming("denoiser", [&] { return parse_name<Denoiser>(options.denoiser); });
    const View view{.size = *settings.size, .trace = settings.trace, .denoiser = denoiser};
    BatchJob job{.view = view,
                 .cameras = cameras,
                 .worlds = lists.worlds(),
                 .samples = *settings.samples,
                 .display = settings.display,
                 .show_progress = options.progress};
    Result result{allocate(state, options, job)};
    const bool has_picture =
        std::ranges::any_of(job.arrays, [](const LayerArray& array) { return array.format.layer == Layer::picture; });
    job.view.denoises = options.denoise && has_picture;
    // Worlds that set their own lights may switch on one that the scene hides.
    if (has_picture && worlds.light_intensities.empty() && !std::exchange(resident.has_shown_picture, true))
        warn_if_dark(scene);
    const StillTotals totals = render_batches(*resident.renderer, scene, job, state.read_back);
    result.rays = totals.rays;
    result.dropped_samples = totals.dropped_samples;
    return result;
}

}  // namespace

Renderer RendererState::wrap(const Context& context, RenderOptions options) {
    const auto state = std::make_shared<RendererState>(context);
    options.buffer_pool = state->render_options.buffer_pool;
    state->render_options = std::move(options);
    return Renderer(state);
}

Renderer::Renderer(const std::string& device) : state_(std::make_shared<RendererState>(open_device(device))) {}

std::string Renderer::device_name() const {
    return state_->context.device().name;
}

void Renderer::prepare(const Scene& scene, const Options& options, bool for_poses) {
    {
        const std::scoped_lock lock(state_->mutex);
        state_->prepared.emplace_back(SceneState::of(scene));
    }
    Options trial = options;
    trial.size = {1, 1};
    trial.spp = 1;
    const std::vector<Matrix> poses = for_poses ? scene.poses() : std::vector<Matrix>();
    render(scene, 0, 1, trial, {.poses = poses});
}

Result Renderer::render(const Scene& scene, std::span<const Camera> cameras, const Options& options,
                        const Worlds& worlds) {
    const auto convert = [&](const rayscope::Scene& posed, std::optional<ivec2>& size) {
        size = size.value_or(default_size);
        std::vector<rayscope::Camera> converted = to_cameras(cameras, *size, posed.world_offset);
        apply_lens(options, false, converted);
        return converted;
    };
    return render_with(*state_, scene, convert, options, worlds);
}

Result Renderer::render(const Scene& scene, size_t first_camera, size_t count, const Options& options,
                        const Worlds& worlds) {
    const auto choose = [&](const rayscope::Scene& posed, std::optional<ivec2>& size) {
        const size_t available = std::max<size_t>(posed.cameras.size(), 1);
        if (count == 0 || first_camera >= available || count > available - first_camera) {
            throw rayscope::Error("cameras: the scene has {}, so it cannot give {} from number {} on", available, count,
                                  first_camera);
        }
        std::vector<rayscope::Camera> chosen;
        if (posed.cameras.empty()) {
            const vec2 room = size.value_or(default_size);
            chosen = {framing_camera(
                options.time && posed.animation.duration > 0 ? bounds_over_time(posed) : framing_bounds(posed),
                room.x / room.y)};
        } else {
            chosen.assign(posed.cameras.begin() + first_camera, posed.cameras.begin() + first_camera + count);
        }
        if (first_camera == 0 && options.time && !posed.path.empty()) chosen[0] = camera_at(posed.path, *options.time);
        size = size.value_or(fitted_size(chosen[0], default_size));
        apply_lens(options, true, chosen);
        return chosen;
    };
    return render_with(*state_, scene, choose, options, worlds);
}

void write_views(const std::filesystem::path& file, std::span<const Camera> cameras, std::array<int, 2> size,
                 std::span<const std::filesystem::path> pictures) {
    if (!pictures.empty() && pictures.size() != cameras.size())
        throw rayscope::Error("pictures: there are {} for {} cameras", pictures.size(), cameras.size());
    // Far cameras keep their precision if they are stored relative to one of them.
    const glm::dvec3 first = cameras.empty()
                                 ? glm::dvec3(0)
                                 : glm::dvec3(cameras[0].to_world[3], cameras[0].to_world[7], cameras[0].to_world[11]);
    const glm::dvec3 offset = glm::length(first) > 1e4 ? glm::round(first) : glm::dvec3(0);
    rayscope::write_views(file, to_cameras(cameras, to_size(size), offset), pictures, to_size(size), offset);
}

void copy_from_cuda(const void* address, std::span<std::byte> bytes) {
    cuda::copy_to_host(address, bytes);
}

void set_warning_handler(std::function<void(const std::string&)> handler) {
    if (!handler) return void(log::set_sink({}));
    log::set_sink(
        [handle = std::move(handler)](log::Level, std::string_view message) { handle(std::string(message)); });
}

}  // namespace rayscope::api

#include "app/view_options.hpp"

#include "core/log.hpp"
#include "core/parse.hpp"
#include "export/views.hpp"
#include "import/views.hpp"

namespace rayscope {

void ViewOptions::declare(Arguments& arguments) {
    const auto read_views = [this](const std::string& text) {
        const size_t colon = text.find(':');
        orbit_ = from_name<Orbit>(text.substr(0, colon));
        file_.reset();
        if (!orbit_) return void(file_ = text);
        if (colon == text.npos) throw Error("expected the number of views too, as in {}:100", text);
        orbit_views_ = parse_integer(text.substr(colon + 1), 1, max_views);
    };
    arguments.group("Many views");
    arguments.option("--views", "orbit:N|sphere:N|FILE",
                     "Render views around the model, or those of a NeRF transforms.json; they are numbered like frames",
                     read_views);
    arguments.option("--write-views", "FILE", "Write the cameras that were rendered, as a transforms.json",
                     [this](auto& text) { written_file_ = text; });
}

void ViewOptions::check(const SceneOptions& options, bool is_sequence) const {
    if ((orbit_ || file_) && is_sequence)
        throw UsageError("--views shows one moment, so it cannot be combined with --frames or --turntable");
    if ((orbit_ || file_) && options.may_name_all_cameras())
        throw UsageError("--views cannot be combined with --camera all");
    if (file_ && options.moves_camera())
        throw UsageError("--views: the file places the cameras, so --camera, --look-from and --look-at cannot");
}

std::optional<size_t> ViewOptions::count() const {
    if (file_) return read_views(*file_, {}, default_size, {}).cameras.size();
    return orbit_ ? std::optional(orbit_views_) : std::nullopt;
}

std::vector<Camera> ViewOptions::read_file(const SceneOptions& options, const Scene& scene, View& view) const {
    const std::optional<ivec2> size = options.size();
    ViewList views = read_views(*file_, size, scene.settings.size.value_or(default_size), scene.world_offset);
    std::ranges::for_each(views.warnings, log::warning);
    view.size = views.size;
    std::optional<vec3> center;
    for (Camera& camera : views.cameras) {
        options.adjust(camera, scene.world_offset);
        if (camera.aperture == 0 || camera.focus_distance > 0) continue;
        if (!center) center = framing_bounds(scene).center();
        camera.focus_distance = glm::distance(*center, camera.position);
    }
    return std::move(views.cameras);
}

void ViewOptions::plan(const SceneOptions& options, Scene& scene, RenderJob& job) const {
    std::vector<Camera> cameras =
        file_    ? read_file(options, scene, job.view)
        : orbit_ ? cameras_around(options.orbit_start(scene, job.names.model), *orbit_, orbit_views_)
                 : options.all_cameras(scene);
    if (cameras.empty()) return;
    if (orbit_) job.view.size = scene.settings.size.value_or(fitted_size(cameras[0], default_size));
    job.view.trace.guiding = options.guiding().value_or(false);
    plan_views(std::move(cameras), job);
}

std::optional<std::filesystem::path> ViewOptions::file_to_write(const std::filesystem::path& model) const {
    return written_file_ ? std::optional(with_model_name(*written_file_, model)) : std::nullopt;
}

PendingFile ViewOptions::prepare_file(Scene& scene, const RenderJob& job) const {
    if (!written_file_) return {};
    std::vector<Camera> cameras = job.cameras;
    std::vector<std::filesystem::path> pictures;
    for (const OutputFile& frame : job.frames) {
        pictures.push_back(frame.path);
        if (!job.cameras.empty()) continue;
        job.pose(scene, *frame.seconds);
        cameras.push_back(scene.cameras[0]);
    }
    if (job.frames.empty()) {
        cameras = {job.view.camera};
        pictures = {job.targets()[0].path};
    }
    return [=, file = *file_to_write(job.names.model), size = job.view.size, offset = scene.world_offset] {
        write_views(file, cameras, pictures, size, offset);
    };
}

}  // namespace rayscope

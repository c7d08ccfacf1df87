#include "app/job_runner.hpp"

#include <fmt/format.h>

#include "api/state.hpp"
#include "app/output.hpp"
#include "core/cancellation.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "core/system.hpp"
#include "image/io.hpp"
#include "job/start_up.hpp"

namespace rayscope {
namespace {

/// The library renders whole views with a fixed number of samples, on one device.
bool suits_library(const RenderJob& job) {
    return !job.cameras.empty() && !job.view.region && !job.view.upscales && !job.view.renders(Layer::samples) &&
           !job.time_limit && job.noise_level == 0 && job.purpose == Purpose::result && !job.has_several_devices &&
           !job.checkpoint.file && !job.expected_recipe && job.samples <= max_batch_samples;
}

/// The name under which the library gives a layer in the form that this file needs.
std::string array_for(const Target& target, Layer layer) {
    return fmt::format("{}-{}", name_of(layer), is_tone_mapped(target.path, layer) ? "8bit" : "rgba");
}

api::Options options_for(const RenderJob& job) {
    api::Options options{.size = {{job.view.size.x, job.view.size.y}},
                         .spp = job.samples,
                         .guiding = job.view.trace.guiding,
                         .denoise = job.view.denoises,
                         .denoiser = std::string(name_of(job.view.denoiser)),
                         .layers = {}};
    for (const Target& target : job.targets(0)) {
        for (const Layer layer : target.layers) options.layers.push_back(array_for(target, layer));
    }
    return options;
}

/// While the device renders one group of views, the files of the group before it are written.
size_t views_per_group(const RenderJob& job, const Device& device) {
    const double pixels = Region{.size = job.view.size}.pixel_count();
    return std::max(std::min(0x1p23, (device.is_cpu ? 0x1p22 : 0x1p30) / job.samples) / pixels, 1.0);
}

template <class Pixel>
Image<Pixel> image_in(const api::Array& array, size_t view) {
    Image<Pixel> image(array.shape[2], array.shape[1]);
    std::copy_n(static_cast<const Pixel*>(array.data.get()) + view * image.pixels.size(), image.pixels.size(),
                image.pixels.begin());
    return image;
}

/// Writes the files of a job's views from the library's arrays.
struct ViewFiles {
    const RenderJob& job;
    RenderRecord common;  ///< without layers, and with the scene's part of the recipe
    glm::dvec3 world_offset;
    SceneLight light;

    /// The job's view `index` is the view `in_result` of the result.
    void write(size_t index, const api::Result& result, size_t in_result) const {
        for (const Target& target : job.targets(index)) {
            const auto array = [&](Layer layer) { return result.layers.at(array_for(target, layer)); };
            if (const Layer first = *target.layers.begin(); is_tone_mapped(target.path, first)) {
                write_image(target.path, image_in<glm::u8vec4>(array(first), in_result));
                continue;
            }
            View view = job.view;
            view.camera = job.cameras[index];
            RenderRecord record = common;
            record.recipe.merge(recipe_of_view(view, job.seconds, world_offset));
            record.recipe["aov"] = text_of(target.layers);
            for (const Layer layer : target.layers) {
                record.layers[layer] = {SampleSet(0, job.samples),
                                        {.mean = image_in<vec4>(array(layer), in_result), .light = light}};
            }
            prepare_picture(target.path, std::move(record), Purpose::result, nullptr)();
        }
    }
};

}  // namespace

JobRunner::JobRunner(std::vector<DeviceChoice> devices, bool prints_progress)
    : devices_(std::move(devices)), prints_progress_(prints_progress) {
    for (const DeviceChoice& device : devices_) device.context.programs().keep_all();
}

JobResult JobRunner::run(Scene scene, RenderJob job) {
    JobResult result =
        suits_library(job) ? run_in_batches(std::move(scene), job) : run_one_by_one(std::move(scene), std::move(job));
    uint64_t dropped = 0;
    for (const DeviceWork& work : result.devices) dropped += work.totals.dropped_samples;
    if (dropped > 0) log::warning(fmt::format("{} samples were not finite, and were left out", dropped));
    return result;
}

JobResult JobRunner::run_one_by_one(Scene scene, RenderJob job) {
    if (job.view.renders(Layer::picture)) warn_if_dark(scene);
    if (devices_.size() == 1) job.render.buffer_pool = buffer_pool_;
    JobRun run(std::move(scene), std::move(job));
    std::vector<std::string> warnings;
    with_build_progress(devices_[0].context, [&] { warnings = run.build(devices_); });
    std::ranges::for_each(warnings, log::warning);

    system::catch_stop_signals();
    ProgressBar bar("Rendering", prints_progress_);
    return run.render({[&](double fraction) { bar.show(fraction); }, system::stop_requested});
}

JobResult JobRunner::run_in_batches(Scene scene, const RenderJob& job) {
    const Stopwatch building;
    const Context& context = devices_[0].context;
    const Strategy strategy = suited_to_batches(job, scene, context.device(), devices_[0].strategy);
    if (!library_) library_ = api::RendererState::wrap(context, job.render);
    api::RendererState& state = api::RendererState::of(*library_);
    state.fixed_strategy = strategy;
    auto [recipe, provenance] = identify(scene, job);
    ViewFiles files{job, {job.scene_name, recipe, scene.settings.display, provenance}, scene.world_offset};
    scene.cameras = job.cameras;
    const api::Scene shared = api::SceneState::wrap(std::move(scene));
    api::Options options = options_for(job);
    with_build_progress(context, [&] { library_->prepare(shared, options); });
    const Renderer& renderer = *state.scenes.back()->renderer;
    files.light = renderer.light();
    if (const std::optional<int> limit = renderer.texture_limit())
        files.common.recipe[texture_limit_key] = fmt::to_string(*limit);
    JobResult result{.devices = {{context.device(), strategy}},
                     .load_seconds = job.load_seconds,
                     .build_seconds = building.milliseconds() / 1000};

    system::catch_stop_signals();
    const Stopwatch rendering;
    ProgressBar bar("Rendering", prints_progress_);
    FileWriter writer(1);
    const size_t total = job.cameras.size(), group = views_per_group(job, context.device());
    try {
        for (size_t first = 0; first < total; first += group) {
            const size_t count = std::min(group, total - first);
            options.progress = [&](double fraction) {
                bar.show((first + fraction * count) / total);
                if (system::stop_requested()) throw Cancelled();
            };
            // The flow of the group's last view needs the view after it.
            const bool needs_next = job.view.renders(Layer::flow) && first + count < total;
            const api::Result rendered = library_->render(shared, first, count + needs_next, options);
            writer.add([&files, rendered, first, count] {
                parallel_for_first_error(count, [&](size_t i) { files.write(first + i, rendered, i); });
            });
            result.devices[0].totals +=
                {count * job.samples * job.view.layers().size(), rendered.rays, rendered.dropped_samples};
            for (size_t i = first; i < first + count; ++i)
                result.written.push_back(
                    {job.frames[i], static_cast<uint32_t>(job.samples), static_cast<double>(job.samples), true});
        }
    } catch (const Cancelled&) {
        result.was_stopped = true;
    }
    writer.finish();
    result.seconds = rendering.milliseconds() / 1000;
    return result;
}

}  // namespace rayscope

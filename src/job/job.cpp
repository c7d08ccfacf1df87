#include "job/job.hpp"

#include <fmt/format.h>

#include <glm/integer.hpp>

#include "compute/disk_cache.hpp"
#include "core/log.hpp"
#include "image/io.hpp"
#include "job/noise_level.hpp"
#include "job/start_up.hpp"

namespace rayscope {
namespace {

/// The settings with which the frames before a checkpoint's own frame must have been written.
Recipe recipe_of_sequence(const RenderJob& job, const DisplaySettings& display) {
    if (job.frames.empty() || !job.checkpoint.file) return {};
    const OutputFile &first = job.frames.front(), &last = job.frames.back();
    std::string outputs, cameras;
    for (const auto& pattern : job.names.patterns) outputs += (outputs.empty() ? "" : ", ") + pattern.string();
    for (const Camera& camera : job.cameras) {
        for (const auto& [name, value] : recipe_of_view({camera}, {}, {})) cameras += value;
    }
    Recipe recipe{
        {"frames", job.cameras.empty()
                       ? fmt::format("{}-{} at {}-{} s", *first.frame, *last.frame, *first.seconds, *last.seconds)
                       : fmt::format("{} views ({:.8})", job.cameras.size(), digest(cameras))},
        {"output", outputs},
        {"samples", SampleSet(job.view.first_sample, job.samples).text()},
        {"exposure", fmt::format("{}{:+}", display.auto_exposure ? "auto" : "", display.exposure)},
        {"tonemap", std::string(name_of(display.tone_map))}};
    if (job.noise_level > 0) recipe["noise"] = fmt::to_string(job.noise_level);
    if (job.time_limit) recipe["time-limit"] = fmt::to_string(*job.time_limit);
    return recipe;
}

Recipe joined(Recipe recipe, Recipe more) {
    recipe.merge(more);
    return recipe;
}

bool has_moving_parts(const Scene& scene) {
    const Movers movers = movers_of(scene);
    return !movers.instances.empty() || !movers.geometries.empty() || has_animated_values(scene) ||
           std::ranges::any_of(scene.lights, [](const Light& light) { return follows_node(light); });
}

/// The same view, with only the given layers.
View with_layers(View view, std::set<Layer> layers) {
    view.trace.layer = layers.extract(layers.begin()).value();
    view.extra_layers = std::move(layers);
    view.denoises &= view.trace.layer == Layer::picture;
    if (view.trace.layer != Layer::picture) view.noise_level = 0;
    return view;
}

}  // namespace

void plan_sequence(const Scene& scene, const FrameRange& range, RenderJob& job) {
    if (duration_of(scene) == 0 && !range.loop_seconds)
        throw UsageError("--frames: the scene has no animation and no camera path");
    // A duration is a float, so it may fall just short of its last frame.
    const double length = range.loop_seconds
                              ? range.loop_frames() - 1
                              : std::max(0.0, duration_of(scene) * (1 + 1e-6) - range.start_seconds) * range.fps;
    if (!range.first_and_last && length > FrameRange::last_number) {
        throw UsageError("--frames: all would go past frame {}", FrameRange::last_number);
    }
    const auto [first, last] = range.first_and_last ? *range.first_and_last : std::pair<int64_t, int64_t>(0, length);
    const auto seconds_at = [&](int frame) { return static_cast<float>(range.start_seconds + frame / range.fps); };
    for (int frame = first; frame <= last; ++frame) {
        job.frames.push_back({job.targets(frame)[0].path, seconds_at(frame), frame, seconds_at(frame + 1)});
    }
}

void plan_views(std::vector<Camera> cameras, RenderJob& job) {
    for (int view = 0; view < std::ssize(cameras); ++view)
        job.frames.push_back({job.targets(view)[0].path, job.seconds, view});
    job.view.camera = cameras.at(0);
    job.cameras = std::move(cameras);
}

std::pair<Recipe, Provenance> identify(const Scene& scene, const RenderJob& job) {
    if (!job.checkpoint.file && !job.expected_recipe && !job.names.has_exr()) return {};
    SceneIdentity identity = identify_scene(scene, job.render.kernel_folder);
    Provenance provenance;
    provenance.corrections = corrections_in_scene(scene, job.view);
    provenance.corrections.merge(identity.corrections);
    return {joined(std::move(identity.recipe), job.load_recipe), provenance};
}

Recipe recipe_of_job(const Scene& scene, const RenderJob& job) {
    return joined(joined(identify_scene(scene, job.render.kernel_folder).recipe, job.load_recipe),
                  recipe_of_view(job.view, job.seconds, scene.world_offset));
}

void check_expected_recipe(const RenderJob& job, const Recipe& recipe) {
    if (!job.expected_recipe) return;
    if (const std::string other = difference(recipe, *job.expected_recipe); !other.empty()) {
        throw Error("{}: this render does not have the expected recipe: it has {}", job.scene_name, other);
    }
}

MissingWork find_missing_work(const std::set<Layer>& layers, const LayerSnapshots& done, const SampleSet& wanted,
                              size_t max_layers) {
    const auto missing_in = [&](Layer layer) {
        return done.contains(layer) ? wanted.without(done.at(layer).samples) : wanted;
    };
    const Layer neediest = std::ranges::max(layers, {}, [&](Layer layer) { return missing_in(layer).size(); });
    MissingWork work{{neediest}, missing_in(neediest)};
    for (const Layer layer : layers) {
        const SampleSet both = work.samples.shared_with(missing_in(layer));
        if (both.empty() || work.layers.size() == max_layers) continue;
        work.layers.insert(layer);
        work.samples = both;
    }
    return work;
}

JobRun::JobRun(Scene scene, RenderJob job)
    : scene_(std::move(scene)),
      job_(std::move(job)),
      requested_(job_.view),
      wanted_(job_.view.first_sample, job_.samples),
      outputs_(job_.frames.empty() ? std::vector<OutputFile>{{job_.targets()[0].path, job_.seconds}} : job_.frames),
      checkpoint_(job_.checkpoint, recipe_of_sequence(job_, scene_.settings.display)),
      writer_(FileWriter::tasks_for(job_.view.rendered_region().size)) {
    std::tie(scene_recipe_, provenance_) = identify(scene_, job_);
    View& view = job_.view;
    check_expected_recipe(job_, joined(recipe_of_view(view, job_.seconds, scene_.world_offset), scene_recipe_));
    const bool is_whole = !view.region && job_.purpose == Purpose::result && !job_.has_several_devices;
    view.is_live =
        view.denoises && !job_.frames.empty() && job_.cameras.empty() && is_whole && !job_.is_loop && job_.shutter == 0;
    if (view.denoises && view.region) view.region = with_denoiser_margin(*view.region, view.size);
    if (job_.noise_level > 0) view = with_noise_level(view, static_cast<float>(job_.noise_level));
    if (checkpoint_.saved()) resume();
    result_.load_seconds = job_.load_seconds + since_start_.milliseconds() / 1000;
}

void JobRun::pose_for(const OutputFile& output) {
    if (!output.frame) return;
    if (job_.cameras.empty()) job_.pose(scene_, *output.seconds);
    job_.view.camera = job_.cameras.empty() ? scene_.cameras[0] : job_.cameras[*output.frame];
}

void JobRun::follow_motion(const OutputFile& output) {
    if (output.frame && job_.view.renders(Layer::flow)) {
        const int last = job_.cameras.empty() ? INT32_MAX : static_cast<int>(job_.cameras.size()) - 1;
        pose_for({.seconds = output.next_seconds, .frame = std::min(*output.frame + 1, last)});
        job_.view.next_camera = job_.view.camera;
        if (job_.render.movers) devices_->look_ahead(scene_);
    }
    pose_for(output);
    // The device poses the first frame too, so that a frame is rounded in the same way wherever a run starts.
    if (job_.render.movers) devices_->update(scene_);
}

Recipe JobRun::recipe_of(const OutputFile& output) const {
    Recipe recipe = joined(recipe_of_view(job_.view, output.seconds, scene_.world_offset), scene_recipe_);
    // Until the network has denoised them, these samples are the same as any others.
    if (!job_.view.is_denoised_by_renderer()) recipe.erase("denoise");
    if (job_.view.denoises && job_.view.region != requested_.region) recipe[crop_key] = text_of(*requested_.region);
    return recipe;
}

/// Such a frame is rendered again only because its file has gone missing or was changed.
bool JobRun::is_before_checkpoint(const OutputFile& output) const {
    return output.frame < resumed_frame_;
}

void JobRun::save(const OutputFile& output, const RenderRecord& record) {
    if (!is_before_checkpoint(output)) checkpoint_.save(record, output.frame);
}

std::vector<std::string> JobRun::build(std::span<const DeviceChoice> devices) {
    const Stopwatch watch;
    pose_for(outputs_[0]);
    const bool is_sequence = outputs_[0].frame && job_.cameras.empty();
    if (is_sequence && (outputs_.size() > 1 || job_.view.renders(Layer::flow) || job_.shutter > 0) &&
        has_moving_parts(scene_))
        job_.render.movers = movers_of(scene_);
    if (job_.movers) job_.render.movers = job_.movers;
    if (is_sequence) pose_vertices(scene_);
    std::vector<DeviceChoice> chosen(devices.begin(), devices.end());
    for (auto& [context, strategy] : chosen) strategy = suited_to(job_, scene_, context.device(), strategy);
    devices_.emplace(chosen, scene_, job_.view, job_.render);
    if (const std::optional<int> limit = devices_->first_renderer().texture_limit()) {
        scene_recipe_[texture_limit_key] = resumed_recipe_[texture_limit_key] = fmt::to_string(*limit);
    }
    checkpoint_.check_recipe(resumed_recipe_, Checkpoint::Stage::built);
    result_.build_seconds = watch.milliseconds() / 1000;
    return devices_->warnings();
}

void JobRun::render_round(const OutputFile& output, const View& view, const SampleSet& samples, RenderRecord& record) {
    const size_t layers_in_round = view.layers().size();
    const double total = outputs_.size() * job_.view.layers().size() * job_.samples - result_.resumed_samples;
    const KeepGoing keep_going = [&](uint32_t added) {
        samples_done_ += added * layers_in_round;
        const double clean_share = view.noise_level > 0 ? 1 - devices_->first_renderer().noisy_share() : 0;
        const double pictures_done =
            result_.written.size() + std::max(std::min(share_of_time_limit(), 1.0), clean_share);
        if (control_.show_progress)
            control_.show_progress(std::max(samples_done_ / total, pictures_done / outputs_.size()));
        const bool pauses_to_save = checkpoint_.is_due() && !is_before_checkpoint(output) && !view.is_live;
        return !wants_stop() && share_of_time_limit() < 1 && !pauses_to_save;
    };
    if (view.noise_level > 0 && record.layers.contains(Layer::picture)) {
        devices_->first_renderer().set_view(view);
        devices_->first_renderer().load_noise(record.layers[Layer::picture].image.noise);
    }
    add_snapshots(record.layers, view.is_denoised_by_renderer()
                                     ? devices_->render_denoised(view, job_.samples, keep_going)
                                     : devices_->render_round(view, samples, keep_going));
    if (checkpoint_.is_due() && !record.layers.empty()) save(output, record);
}

/// A clock that stands still while kernels are compiled.
double JobRun::rendering_seconds() const {
    return since_start_.milliseconds() / 1000 - devices_->compile_seconds();
}

double JobRun::share_of_time_limit() const {
    return job_.time_limit ? (rendering_seconds() - picture_start_) / *job_.time_limit : 0;
}

void JobRun::find_noise_scale() {
    // Rendering another view in the middle of a denoised sequence would cost the denoiser its history.
    if (job_.noise_level == 0 || (job_.view.is_live && job_.view.noise_floor > 0)) return;
    measure_noise_scale(devices_->first_renderer(), job_.view);
}

/// Meters the start of the loop, wherever this run starts.
void JobRun::hold_exposure() {
    constexpr int side = 128, samples = 16;
    job_.pose(scene_, *job_.seconds);
    devices_->update(scene_);
    View view{.camera = scene_.cameras[0], .trace = job_.view.trace};
    view.size = glm::max(job_.view.size * side / std::max(job_.view.size.x, job_.view.size.y), 1);
    view.trace.guiding = false;
    render_still(devices_->first_renderer(), view, samples);
    scene_.settings.display.held_light = devices_->first_renderer().typical_light();
}

/// Poses the scene for the first few of the samples, and returns those. Their moments follow the van der Corput
/// sequence, so they cover the shutter's time evenly however early the frame ends.
SampleSet JobRun::open_shutter(const OutputFile& output, SampleSet samples) {
    const uint32_t at_once = std::clamp(job_.samples / 32, 1, 16), first = samples.runs()[0].first;
    const double fraction = 0x1p-32 * glm::bitfieldReverse(first / at_once);
    job_.pose(scene_, glm::mix(*output.seconds, output.next_seconds, job_.shutter * fraction));
    job_.view.camera = scene_.cameras[0];
    if (job_.render.movers) devices_->update(scene_);
    return samples.take(at_once - first % at_once);
}

JobRun::Picture JobRun::render_picture(const OutputFile& output) {
    picture_start_ = rendering_seconds();
    find_noise_scale();
    RenderRecord record{job_.scene_name, recipe_of(output), scene_.settings.display, provenance_};
    if (output.frame == resumed_frame_ && !resumed_.empty()) {
        record.layers = std::move(resumed_);
        record.provenance = resumed_provenance_;
    }
    if (job_.view.is_live && !record.layers.empty()) return {std::move(record), true};
    const std::set<Layer> layers = job_.view.layers();
    SampleSet wanted = wanted_;
    // Even after a request to stop, every layer gets some samples, so that the file is whole.
    while ((!wants_stop() && share_of_time_limit() < 1) || record.layers.size() < layers.size()) {
        MissingWork work = find_missing_work(layers, record.layers, wanted, devices_->max_layers(job_.view));
        if (work.samples.empty()) break;
        if (job_.shutter > 0) work.samples = open_shutter(output, work.samples);
        render_round(output, with_layers(job_.view, std::move(work.layers)), work.samples, record);
        if (devices_->first_renderer().noisy_share() == 0) wanted = record.layers.at(Layer::picture).samples;
    }
    const bool is_finished = record.samples() >= wanted.size() || share_of_time_limit() >= 1;
    if (is_finished && job_.noise_level > 0 && devices_->first_renderer().noisy_share() > 0) {
        log::note(output.path.string() + ": a limit ended it while some of it was still above the noise level");
    }
    return {std::move(record), is_finished};
}

PostProcessor& JobRun::post_processor() {
    const std::shared_ptr<KernelLibrary> kernels = devices_->first_renderer().own_kernels();
    // The device that served the last frame may have failed since.
    return post_processor_ && post_processor_->kernels() == kernels ? *post_processor_
                                                                    : post_processor_.emplace(kernels);
}

/// Turns the record of the job's own view into that of the view which was asked for. It returns nothing if the record
/// is to be written as it is.
std::optional<RenderRecord> JobRun::finished_record(const RenderRecord& record, bool is_part) {
    const bool needs_denoising = has_features(record) && !is_part;
    if (!needs_denoising && job_.noise_level == 0) return std::nullopt;
    RenderRecord finished = record;
    if (needs_denoising) denoise(finished, post_processor());
    remove_margin(finished);
    if (job_.noise_level > 0) return trimmed_to(requested_, std::move(finished));
    return finished;
}

void JobRun::write(const OutputFile& output, const Picture& picture) {
    const std::vector<Target> targets = job_.names.targets(requested_.layers(), output.frame);
    const Purpose purpose = picture.is_finished ? job_.purpose : Purpose::part;
    std::map<bool, std::optional<RenderRecord>> finished;  // for the files that are parts, and for the others
    JobResult::Written written{.file = output, .is_finished = picture.is_finished};
    for (const auto& [path, layers] : targets) {
        const bool is_part = job_.purpose == Purpose::part && image_format_of(path) == ImageFormat::exr;
        if (!finished.contains(is_part)) finished[is_part] = finished_record(picture.record, is_part);
        const RenderRecord& record = finished[is_part] ? *finished[is_part] : picture.record;
        written.samples = record.samples();
        written.mean_samples = record.layers.begin()->second.mean_sample_count();
        writer_.add(prepare_picture(path, record.with_layers(layers), purpose,
                                    [&]() -> PostProcessor& { return post_processor(); }));
    }
    // A checkpoint notes a frame by the contents of its file.
    if (job_.checkpoint.file) writer_.finish();
    result_.written.push_back(written);
}

JobResult JobRun::render(JobControl control) {
    const Stopwatch watch;
    const double compiled_before = devices_->compile_seconds();
    control_ = std::move(control);
    if (job_.is_loop && scene_.settings.display.auto_exposure && job_.view.renders(Layer::picture)) hold_exposure();
    for (const OutputFile& output : outputs_) {
        follow_motion(output);
        const Picture picture = render_picture(output);
        const RenderRecord& record = picture.record;
        // The checkpoint is further on, so it could not keep the samples of this unfinished frame.
        if ((is_before_checkpoint(output) || !job_.writes_unfinished) && !picture.is_finished) break;
        const bool is_last = &output == &outputs_.back(), is_live = job_.view.is_live;
        if (is_last && !is_live) save(output, record);
        write(output, picture);
        // The frame at which a run stops is kept in the checkpoint itself, whether it is finished or not. But one that
        // was denoised with a history is of use only if it is finished.
        const bool stops = is_last || wants_stop();
        if (is_live ? picture.is_finished : !stops || is_before_checkpoint(output)) {
            checkpoint_.note_finished(*output.frame, output.path);
        }
        if (!stops) continue;
        if (!is_last || is_live) save(output, record);
        break;
    }
    writer_.finish();
    result_.devices = devices_->work();
    const double elapsed = watch.milliseconds() / 1000;
    const double compiling = std::min(devices_->compile_seconds() - compiled_before, elapsed);
    result_.build_seconds += compiling;
    result_.seconds = elapsed - compiling;
    result_.was_stopped = result_.written.size() < outputs_.size() || !result_.written.back().is_finished;
    return result_;
}

}  // namespace rayscope

#include "app/job_options.hpp"

#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "image/io.hpp"
#include "job/video.hpp"

namespace rayscope {
namespace {

Recipe read_recipe(const std::filesystem::path& file) {
    const std::string text = read_file(file);
    try {
        return Json::parse(text).at("recipe").get<Recipe>();
    } catch (const Json::exception&) {
        throw Error("{}: it is not what `render --dry-run --json` writes", file.string());
    }
}

}  // namespace

void JobOptions::declare(Arguments& arguments) {
    models.declare_scenes(arguments);
    scene.declare_loading(arguments);
    const auto add_output = [this](const std::filesystem::path& file) {
        const std::filesystem::path pattern = is_video(file) ? frames_of_video(file) : file;
        if (std::ranges::count(patterns_, pattern) > 0) return;
        patterns_.push_back(pattern);
        if (is_video(file)) videos.push_back(file);
    };
    arguments.option("-o,--output", "FILE",
                     "The file to write: .png, .jpg, .exr, .pfm, .mp4, .webm or .gif; may be given several times\n"
                     "{name} stands for the model's name, {folder} for its folder's, and {layer} for each layer",
                     add_output, Arguments::Need::repeatable);
    declare_region(arguments, region_);
    arguments.option(
        "--aov", "LAYER,...",
        list_names(names_of(Layer{})) + "; several layers need an EXR file, or {layer} in the name",
        [this](auto& text) {
            for (const std::string& name : split(text, ',')) layers_.insert(parse_name<Layer>(name));
        },
        Arguments::Need::repeatable);
    denoising_.declare(arguments, "Denoise the picture. --ground does so too, unless an option sets the samples");
    output.creates_folders = scene.takes_all_cameras = true;
    output.declare(arguments);
    arguments.flag("--progress", "Print a line on standard error for each percent that is finished", prints_progress);
    arguments.flag("--end-with-parent", "End at once if the program that started this one ends", ends_with_parent);
    scene.declare_looks(arguments,
                        fmt::format("Samples per pixel. Default: the scene's setting, or else {}", default_samples));
    arguments.option("--time-limit", "SECONDS",
                     "Stop each picture after this much rendering; --spp is then only a limit",
                     [this](auto& text) { time_limit_ = parse_number(text, 0.001, 1e9); });
    arguments.option("--noise", "LEVEL",
                     "Stop sampling where the relative error is below this, such as 0.02; --spp is then only a limit",
                     [this](auto& text) { noise_level_ = parse_number(text, 1e-4, 1); });
    scene.time.declare(arguments);
    sequence.declare(arguments);
    views.declare(arguments);
    models.declare(arguments);
    declare_long_renders(arguments);
    device.takes_several = true;
    device.declare(arguments);
}

void JobOptions::declare_long_renders(Arguments& arguments) {
    arguments.group("Long renders");
    arguments.option("--checkpoint", "FILE", "Save the work here at intervals, and resume from it", [this](auto& text) {
        if (text.empty()) throw Error("expected a file's name");
        checkpoint_.file = text;
    });
    arguments.option("--checkpoint-interval", "SECONDS",
                     fmt::format("The time between saves. Default: {}", CheckpointOptions::default_interval_seconds),
                     [this](auto& text) { checkpoint_.interval_seconds = parse_number(text, 0, 1e6); });
    arguments.option("--first-sample", "N", "Start at this sample, to render a part for `merge`",
                     [this](auto& text) { first_sample_ = parse_integer(text, 0, INT32_MAX); });
    arguments.flag("--dry-run", "Only check the options and files, and print what the samples depend on", is_dry_run);
    arguments.option("--expect-recipe", "FILE",
                     "Fail unless the scene and settings are as in this JSON file from --dry-run",
                     [this](auto& text) { recipe_file_ = text; });
}

FileClaims JobOptions::check() {
    models.read();
    check_usage();
    if (!videos.empty()) check_encoder(videos[0]);
    if (sequence.is_given() && !sequence.is_turntable()) scene.time.seconds = scene.time.seconds.value_or(0);
    FileClaims claims = output.check();
    if (checkpoint_.file) claims.write("the checkpoint", *checkpoint_.file);
    if (recipe_file_) claims.read("the expected recipe", {&*recipe_file_, 1});
    for (const auto& file : {views.file_to_read(), models.file()}) {
        if (file) claims.read("a file that the command reads", {&*file, 1});
    }
    return claims;
}

void JobOptions::check_usage() const {
    if (patterns_.empty()) throw UsageError("--output is required; see `rayscope render --help`");
    std::ranges::for_each(patterns_, image_format_of);
    if (!OutputNames{patterns_}.holds_all_layers() && layers_.size() > 1) {
        throw UsageError("--aov: only an .exr file holds several layers; or put {{layer}} in the output's name");
    }
    views.check(scene, sequence.is_given());
    sequence.check(!videos.empty());
    for (const std::string video : videos) {
        if (!has_numbers() || video.find("{layer}") != std::string::npos)
            throw UsageError("{}: a video needs --turntable, --frames or --views, and has no {{layer}}", video);
    }
    if (sequence.blurs() && (noise_level_ || denoising_.needs_whole_picture()))
        throw UsageError("--shutter cannot be combined with {}",
                         noise_level_ ? "--noise" : denoising_.needs_whole_picture());
    if (region_ && views.pattern_to_write())
        throw UsageError("--write-views describes whole pictures, so it cannot be combined with --region");
    if (models.is_list() && (checkpoint_.file || recipe_file_))
        throw UsageError("--checkpoint and --expect-recipe are for one model, not for several");
    if (checkpoint_.interval_seconds && !checkpoint_.file) throw UsageError("--checkpoint-interval needs --checkpoint");
    const char* splitter = checkpoint_.file         ? "--checkpoint"
                           : first_sample_          ? "--first-sample"
                           : device.names_several() ? "several devices"
                                                    : nullptr;
    if (const char* option = denoising_.needs_whole_picture(); option && splitter) {
        throw UsageError("{} takes each sample as it is rendered, so it cannot be combined with {}", option, splitter);
    }
    if (noise_level_ && (first_sample_ || device.names_several())) {
        throw UsageError("--noise judges a pixel by all its samples, so it cannot be combined with {}",
                         first_sample_ ? "--first-sample" : "several devices");
    }
}

void JobOptions::check_names() const {
    for (const auto& pattern : patterns_) models.check_names("--output", pattern);
    if (views.pattern_to_write()) models.check_names("--write-views", *views.pattern_to_write());
}

PreparedJob JobOptions::prepare(const std::filesystem::path& model) const {
    const Stopwatch loading;
    PreparedJob work{scene.load(model)};
    work.job = job_for(model, work.scene);
    work.views_file = views.prepare_file(work.scene, work.job);
    work.job.load_seconds = loading.milliseconds() / 1000;
    return work;
}

View JobOptions::view_for(const Scene& loaded) const {
    View view = view_of(loaded);
    view.region = region_;
    view.first_sample = first_sample_.value_or(0);
    denoising_.apply_to(view);
    if (!layers_.empty()) {
        view.trace.layer = *layers_.begin();
        view.extra_layers = {std::next(layers_.begin()), layers_.end()};
    }
    // A product shot should be clean without further options, and the default samples leave visible grain.
    const bool chooses_samples = scene.samples() || time_limit_ || noise_level_;
    if (scene.has_ground() && !chooses_samples && !view.denoises && view.trace.layer == Layer::picture) {
        view.denoises = true;
        view.denoiser = Denoiser::network;
    }
    return view;
}

RenderJob JobOptions::job_for(const std::filesystem::path& model, Scene& loaded) const {
    RenderJob job{.names = {patterns_, model, videos},
                  .seconds = scene.time.seconds,
                  .view = view_for(loaded),
                  .samples = time_limit_ || noise_level_ ? scene.samples().value_or(max_samples)
                                                         : loaded.settings.samples.value_or(default_samples),
                  .time_limit = time_limit_,
                  .noise_level = noise_level_.value_or(0),
                  .purpose = first_sample_ ? Purpose::part : Purpose::result,
                  .has_several_devices = device.names_several(),
                  .writes_unfinished = !models.is_list(),
                  .checkpoint = checkpoint_,
                  .render = device.render,
                  .fixed_choices = device.choices,
                  .pose = [this](Scene& posed, float seconds) { scene.move_to(posed, seconds); },
                  .scene_name = model.filename().string()};
    if (!scene.names_camera())
        job.adjust_camera = [this](Scene& moved) { scene.adjust(moved.cameras[0], moved.world_offset); };
    if (recipe_file_) job.expected_recipe = read_recipe(*recipe_file_);
    const LoadOptions loading = scene.load_options();
    if (loading.gltf_scene) job.load_recipe["gltf-scene"] = *loading.gltf_scene;
    if (loading.animation) job.load_recipe["animation"] = *loading.animation;
    if (loading.variant) job.load_recipe["variant"] = *loading.variant;
    if (scene.has_ground()) job.load_recipe["ground"] = "on";
    views.plan(scene, loaded, job);
    check_view(job.view);
    if (sequence.is_given() && !job.cameras.empty())
        throw UsageError("--camera all shows one moment, so it cannot be combined with --frames or --turntable");
    sequence.plan(scene, loaded, job);
    if (!videos.empty() && job.frames.empty())
        throw UsageError("{}: a video needs several pictures", videos[0].string());
    if (job.view.renders(Layer::instance)) job.instance_names = instance_names(loaded);
    if (job.view.renders(Layer::material)) job.material_names = material_names(loaded);
    if (job.view.renders(Layer::flow) && job.frames.empty())
        log::warning("--aov flow: a single picture has no flow; give --frames or --views");
    if (scene.time.seconds && duration_of(loaded) == 0) log::warning("--time: nothing moves in this scene");
    return job;
}

std::vector<std::filesystem::path> JobOptions::files_of(const std::filesystem::path& model,
                                                        const std::set<Layer>& layers,
                                                        std::optional<std::pair<int64_t, int64_t>> frames) const {
    std::vector<std::filesystem::path> files;
    for (int frame = frames ? frames->first : 0; frame <= (frames ? frames->second : 0); ++frame) {
        for (Target& target :
             OutputNames{patterns_, model}.targets(layers, frames ? std::optional(frame) : std::nullopt))
            files.push_back(std::move(target.path));
    }
    for (const auto& video : videos) files.push_back(with_model_name(video, model));
    if (const auto file = views.file_to_write(model)) files.push_back(*file);
    return files;
}

std::vector<std::filesystem::path> JobOptions::files_of(const RenderJob& job) const {
    if (job.frames.empty()) return files_of(job.names.model, job.view.layers(), {});
    return files_of(job.names.model, job.view.layers(), {{*job.frames.front().frame, *job.frames.back().frame}});
}

std::optional<std::vector<std::filesystem::path>> JobOptions::foresee_files(const std::filesystem::path& model) const {
    const std::optional<size_t> view_count = views.count();
    const auto frames = view_count ? std::optional(std::pair<int64_t, int64_t>(0, *view_count - 1)) : sequence.frames();
    if (!frames && has_numbers()) return std::nullopt;
    return files_of(model, layers_.empty() ? std::set{Layer::picture} : layers_, frames);
}

}  // namespace rayscope

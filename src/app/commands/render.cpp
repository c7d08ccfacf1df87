#include <future>

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/job_runner.hpp"
#include "app/model_list.hpp"
#include "app/reports/reports.hpp"
#include "app/sequence_options.hpp"
#include "app/view_options.hpp"
#include "core/child_process.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "core/system.hpp"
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

class RenderCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        models_.declare_scenes(arguments);
        scene_.declare_loading(arguments);
        const auto add_output = [this](const std::filesystem::path& file) {
            const std::filesystem::path pattern = is_video(file) ? frames_of_video(file) : file;
            if (std::ranges::count(patterns_, pattern) > 0) return;
            patterns_.push_back(pattern);
            if (is_video(file)) videos_.push_back(file);
        };
        arguments.option("-o,--output", "FILE",
                         "The file to write: .png, .jpg, .exr, .pfm, .mp4, .webm or .gif; may be given several times\n"
                         "{name} stands for the model's name, {folder} for its folder's, and {layer} for each layer",
                         add_output, Arguments::Need::repeatable);
        declare_region(arguments, region_);
        arguments.option(
            "--aov", "LAYER,...",
            list_names(names_of(Layer{})) + "; several layers need an EXR file, or {layer} in the name",
            [this](auto& text) { add_layers(text); }, Arguments::Need::repeatable);
        denoising_.declare(arguments, "Denoise the picture. --ground does so too, unless an option sets the samples");
        output_.creates_folders = scene_.takes_all_cameras = true;
        output_.declare(arguments);
        arguments.flag("--progress", "Print a line on standard error for each percent that is finished",
                       prints_progress_);
        arguments.flag("--end-with-parent", "End at once if the program that started this one ends", ends_with_parent_);
        scene_.declare_looks(
            arguments, fmt::format("Samples per pixel. Default: the scene's setting, or else {}", default_samples));
        arguments.option("--time-limit", "SECONDS",
                         "Stop each picture after this much rendering; --spp is then only a limit",
                         [this](auto& text) { time_limit_ = parse_number(text, 0.001, 1e9); });
        arguments.option(
            "--noise", "LEVEL",
            "Stop sampling where the relative error is below this, such as 0.02; --spp is then only a limit",
            [this](auto& text) { noise_level_ = parse_number(text, 1e-4, 1); });
        scene_.time.declare(arguments);
        sequence_.declare(arguments);
        views_.declare(arguments);
        models_.declare(arguments);
        arguments.group("Long renders");
        declare_checkpoint(arguments);
        arguments.option("--first-sample", "N", "Start at this sample, to render a part for `merge`",
                         [this](auto& text) { first_sample_ = parse_integer(text, 0, INT32_MAX); });
        arguments.flag("--dry-run", "Only check the options and files, and print what the samples depend on",
                       is_dry_run_);
        arguments.option("--expect-recipe", "FILE",
                         "Fail unless the scene and settings are as in this JSON file from --dry-run",
                         [this](auto& text) { recipe_file_ = text; });
        device_.takes_several = true;
        device_.declare(arguments);
    }

    ExitStatus run() override {
        if (ends_with_parent_) system::end_with_parent();
        models_.read();
        check_usage();
        if (!videos_.empty()) check_encoder(videos_[0]);
        if (sequence_.is_given() && !sequence_.is_turntable()) scene_.time.seconds = scene_.time.seconds.value_or(0);
        FileClaims claims = output_.check();
        if (checkpoint_.file) claims.write("the checkpoint", *checkpoint_.file);
        if (recipe_file_) claims.read("the expected recipe", {&*recipe_file_, 1});
        for (const auto& file : {views_.file_to_read(), models_.file()}) {
            if (file) claims.read("a file that the command reads", {&*file, 1});
        }
        // NVIDIA's driver would set up eight hardware queues and take them down again, and a render needs only one.
        system::set_default_variable("CUDA_DEVICE_MAX_CONNECTIONS", "1");
        const ExitStatus status = models_.is_list() ? render_list(claims) : render_one(claims);
        system::exit_if_stop_requested();
        return status;
    }

private:
    struct Work {
        Scene scene;
        RenderJob job;
        PendingFile views_file;
    };

    /// Starting the drivers takes as long as reading a large scene.
    std::future<std::vector<DeviceChoice>> open_devices() const {
        return std::async(is_dry_run_ ? std::launch::deferred : std::launch::async,
                          [this] { return device_.open_several(); });
    }

    Work prepare(const std::filesystem::path& model) const {
        const Stopwatch loading;
        Work work{scene_.load(model)};
        work.job = job_for(model, work.scene);
        work.views_file = views_.prepare_file(work.scene, work.job);
        work.job.load_seconds = loading.milliseconds() / 1000;
        return work;
    }

    /// `frames` is the first and the last number, if the pictures have numbers.
    std::vector<std::filesystem::path> files_of(const std::filesystem::path& model, const std::set<Layer>& layers,
                                                std::optional<std::pair<int64_t, int64_t>> frames) const {
        std::vector<std::filesystem::path> files;
        for (int frame = frames ? frames->first : 0; frame <= (frames ? frames->second : 0); ++frame) {
            for (Target& target :
                 OutputNames{patterns_, model}.targets(layers, frames ? std::optional(frame) : std::nullopt))
                files.push_back(std::move(target.path));
        }
        for (const auto& video : videos_) files.push_back(with_model_name(video, model));
        if (const auto file = views_.file_to_write(model)) files.push_back(*file);
        return files;
    }

    std::vector<std::filesystem::path> files_of(const RenderJob& job) const {
        if (job.frames.empty()) return files_of(job.names.model, job.view.layers(), {});
        return files_of(job.names.model, job.view.layers(), {{*job.frames.front().frame, *job.frames.back().frame}});
    }

    bool has_numbers() const { return sequence_.is_given() || views_.are_given(scene_); }

    std::set<Layer> named_layers() const { return layers_.empty() ? std::set{Layer::picture} : layers_; }

    FileClaims with_files_of(const Work& work, FileClaims claims) const {
        claim_files(work.scene, claims);
        for (const auto& file : files_of(work.job)) claims.write_with_folders("the output", file);
        return claims;
    }

    JobResult render(JobRunner& runner, Work& work) const {
        JobResult result = runner.run(std::move(work.scene), work.job);
        for (const auto& video : videos_) {
            result.was_stopped = result.was_stopped ||
                                 !encode_video(with_model_name(video, work.job.names.model), *work.job.frames[0].frame,
                                               work.job.frames.size(), sequence_.fps(), system::stop_requested);
        }
        if (work.views_file && !result.was_stopped) work.views_file();
        return result;
    }

    ExitStatus render_one(const FileClaims& claims) const {
        const std::filesystem::path& model = models_.all().front();
        if (!has_numbers()) {
            // A name that cannot be written is refused before a large scene is loaded.
            FileClaims early = claims;
            for (const auto& file : files_of(model, named_layers(), {})) early.write_with_folders("the output", file);
        }
        auto devices = open_devices();
        Work work = prepare(model);
        const FileClaims all_claims = with_files_of(work, claims);
        if (is_dry_run_) {
            if (output_.json_file()) claims.create_folders();
            print_recipe(work.scene, work.job);
            return ExitStatus::success;
        }
        JobRunner runner(devices.get(), prints_progress_);
        all_claims.create_folders();
        report_job(work.job, render(runner, work), output_);
        return ExitStatus::success;
    }

    /// A file appears only when it is whole, and a list leaves no unfinished picture, so the files' existence tells.
    bool is_finished(const std::vector<std::filesystem::path>& files) const {
        std::error_code is_missing;
        return !models_.overwrites() && std::ranges::all_of(files, [&](const auto& file) {
            const std::filesystem::path folder = file.parent_path(), video = folder.parent_path() / folder.stem();
            // A finished video's frames have been deleted.
            return is_regular_file(file, is_missing) ||
                   (is_video(video) && frames_of_video(video).parent_path() == folder);
        });
    }

    /// Reports the models that are known to be finished without loading them, and returns the others.
    std::vector<std::filesystem::path> unfinished_models(ListReport& report) const {
        for (const auto& pattern : patterns_) models_.check_names("--output", pattern);
        if (views_.pattern_to_write()) models_.check_names("--write-views", *views_.pattern_to_write());
        const std::optional<size_t> view_count = views_.count();
        const auto frames =
            view_count ? std::optional(std::pair<int64_t, int64_t>(0, *view_count - 1)) : sequence_.frames();
        const bool knows_files = frames || !has_numbers();
        std::vector<std::filesystem::path> models;
        for (const auto& model : models_.own_share()) {
            if (knows_files && is_finished(files_of(model, named_layers(), frames))) {
                report.add_skipped(model);
            } else {
                models.push_back(model);
            }
        }
        return models;
    }

    /// Throws if the file lies beside one of the models, and is a part of it. `known` has the folders seen so far.
    void check_neighbours(const std::filesystem::path& file, std::map<std::filesystem::path, FileClaims>& known) const {
        std::error_code missing;
        if (!exists(file, missing)) return;
        const auto [entry, is_new] = known.try_emplace(absolute(file).parent_path());
        for (const auto& model : is_new ? models_.in_folder(entry->first) : std::vector<std::filesystem::path>()) {
            try {
                entry->second.read("a file of another model", load_scene(model, scene_.load_options()).files);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported when its turn comes.
            }
        }
        entry->second.write("the output", file);
    }

    ExitStatus render_list(const FileClaims& claims) const {
        ListReport report(output_);
        const std::vector<std::filesystem::path> models = unfinished_models(report);
        if (!is_dry_run_ || output_.json_file()) claims.create_folders();
        if (is_dry_run_) {
            output_.write(fmt::format("{} of the models would be loaded\n", models.size()), {{"unfinished", models}});
            return ExitStatus::success;
        }
        if (models.empty()) return report.finish(false);
        auto devices = open_devices();
        // The next model is read while the device renders this one.
        const auto start_loading = [&](size_t index) {
            return std::async(std::launch::async, [this, model = models[index]] { return prepare(model); });
        };
        std::future<Work> next = start_loading(0);
        JobRunner runner(devices.get(), prints_progress_);
        std::map<std::filesystem::path, FileClaims> neighbours;
        for (size_t i = 0; i < models.size() && !system::stop_requested(); ++i) {
            std::future<Work> current = std::exchange(next, {});
            current.wait();
            if (i + 1 < models.size()) next = start_loading(i + 1);
            try {
                Work work = current.get();
                if (is_finished(files_of(work.job))) {
                    report.add_skipped(models[i]);
                    continue;
                }
                const FileClaims all_claims = with_files_of(work, claims);
                for (const auto& file : files_of(work.job)) check_neighbours(file, neighbours);
                all_claims.create_folders();
                const JobResult result = render(runner, work);
                if (!result.was_stopped)
                    report.add_rendered(models[i], text_of_job(work.job, result), json_of_job(work.job, result));
            } catch (const Error& error) {
                report.add_failed(models[i], error.what());
            } catch (const std::bad_alloc&) {
                report.add_failed(models[i], "out of memory");
            }
        }
        return report.finish(system::stop_requested());
    }

    void declare_checkpoint(Arguments& arguments) {
        arguments.option("--checkpoint", "FILE", "Save the work here at intervals, and resume from it",
                         [this](auto& text) {
                             if (text.empty()) throw Error("expected a file's name");
                             checkpoint_.file = text;
                         });
        arguments.option(
            "--checkpoint-interval", "SECONDS",
            fmt::format("The time between saves. Default: {}", CheckpointOptions::default_interval_seconds),
            [this](auto& text) { checkpoint_.interval_seconds = parse_number(text, 0, 1e6); });
    }

    void check_usage() const {
        if (patterns_.empty()) throw UsageError("--output is required; see `rayscope render --help`");
        std::ranges::for_each(patterns_, image_format_of);
        if (!OutputNames{patterns_}.holds_all_layers() && layers_.size() > 1) {
            throw UsageError("--aov: only an .exr file holds several layers; or put {{layer}} in the output's name");
        }
        views_.check(scene_, sequence_.is_given());
        sequence_.check(!videos_.empty());
        for (const std::string video : videos_) {
            if (!has_numbers() || video.find("{layer}") != std::string::npos)
                throw UsageError("{}: a video needs --turntable, --frames or --views, and has no {{layer}}", video);
        }
        if (sequence_.blurs() && (noise_level_ || denoising_.needs_whole_picture()))
            throw UsageError("--shutter cannot be combined with {}",
                             noise_level_ ? "--noise" : denoising_.needs_whole_picture());
        if (region_ && views_.pattern_to_write())
            throw UsageError("--write-views describes whole pictures, so it cannot be combined with --region");
        if (models_.is_list() && (checkpoint_.file || recipe_file_))
            throw UsageError("--checkpoint and --expect-recipe are for one model, not for several");
        if (checkpoint_.interval_seconds && !checkpoint_.file)
            throw UsageError("--checkpoint-interval needs --checkpoint");
        const char* splitter = checkpoint_.file          ? "--checkpoint"
                               : first_sample_           ? "--first-sample"
                               : device_.names_several() ? "several devices"
                                                         : nullptr;
        if (const char* option = denoising_.needs_whole_picture(); option && splitter) {
            throw UsageError("{} takes each sample as it is rendered, so it cannot be combined with {}", option,
                             splitter);
        }
        if (noise_level_ && (first_sample_ || device_.names_several())) {
            throw UsageError("--noise judges a pixel by all its samples, so it cannot be combined with {}",
                             first_sample_ ? "--first-sample" : "several devices");
        }
    }

    void print_recipe(const Scene& scene, const RenderJob& job) const {
        if (job.view.renders(Layer::picture)) warn_if_dark(scene);
        const Recipe recipe = recipe_of_job(scene, job);
        check_expected_recipe(job, recipe);
        std::string text;
        for (const auto& [name, value] : recipe) text += fmt::format("{:<15}{}\n", name, value);
        output_.write(text, {{"recipe", recipe}});
    }

    View view_for(const Scene& scene) const {
        View view = view_of(scene);
        view.region = region_;
        view.first_sample = first_sample_.value_or(0);
        denoising_.apply_to(view);
        if (!layers_.empty()) {
            view.trace.layer = *layers_.begin();
            view.extra_layers = {std::next(layers_.begin()), layers_.end()};
        }
        // A product shot should be clean without further options, and the default samples leave visible grain.
        const bool chooses_samples = scene_.samples() || time_limit_ || noise_level_;
        if (scene_.has_ground() && !chooses_samples && !view.denoises && view.trace.layer == Layer::picture) {
            view.denoises = true;
            view.denoiser = Denoiser::network;
        }
        return view;
    }

    RenderJob job_for(const std::filesystem::path& model, Scene& scene) const {
        RenderJob job{.names = {patterns_, model, videos_},
                      .seconds = scene_.time.seconds,
                      .view = view_for(scene),
                      .samples = time_limit_ || noise_level_ ? scene_.samples().value_or(max_samples)
                                                             : scene.settings.samples.value_or(default_samples),
                      .time_limit = time_limit_,
                      .noise_level = noise_level_.value_or(0),
                      .purpose = first_sample_ ? Purpose::part : Purpose::result,
                      .has_several_devices = device_.names_several(),
                      .writes_unfinished = !models_.is_list(),
                      .checkpoint = checkpoint_,
                      .render = device_.render,
                      .fixed_choices = device_.choices,
                      .pose = [this](Scene& posed, float seconds) { scene_.move_to(posed, seconds); },
                      .scene_name = model.filename().string()};
        if (!scene_.names_camera())
            job.adjust_camera = [this](Scene& moved) { scene_.adjust(moved.cameras[0], moved.world_offset); };
        if (recipe_file_) job.expected_recipe = read_recipe(*recipe_file_);
        const LoadOptions loading = scene_.load_options();
        if (loading.gltf_scene) job.load_recipe["gltf-scene"] = *loading.gltf_scene;
        if (loading.animation) job.load_recipe["animation"] = *loading.animation;
        if (loading.variant) job.load_recipe["variant"] = *loading.variant;
        if (scene_.has_ground()) job.load_recipe["ground"] = "on";
        views_.plan(scene_, scene, job);
        check_view(job.view);
        if (sequence_.is_given() && !job.cameras.empty())
            throw UsageError("--camera all shows one moment, so it cannot be combined with --frames or --turntable");
        sequence_.plan(scene_, scene, job);
        if (!videos_.empty() && job.frames.empty())
            throw UsageError("{}: a video needs several pictures", videos_[0].string());
        if (job.view.renders(Layer::instance)) job.instance_names = instance_names(scene);
        if (job.view.renders(Layer::material)) job.material_names = material_names(scene);
        if (job.view.renders(Layer::flow) && job.frames.empty())
            log::warning("--aov flow: a single picture has no flow; give --frames or --views");
        if (scene_.time.seconds && duration_of(scene) == 0) log::warning("--time: nothing moves in this scene");
        return job;
    }

    void add_layers(const std::string& list) {
        for (const std::string& name : split(list, ',')) layers_.insert(parse_name<Layer>(name));
    }

    SceneOptions scene_;
    DeviceOptions device_;
    DenoiseOptions denoising_;
    Output output_;
    ModelList models_;
    ViewOptions views_;
    SequenceOptions sequence_;
    std::vector<std::filesystem::path> patterns_, videos_;
    std::optional<Region> region_;
    std::set<Layer> layers_;
    std::optional<double> time_limit_, noise_level_;
    CheckpointOptions checkpoint_;
    std::optional<uint32_t> first_sample_;
    std::optional<std::filesystem::path> recipe_file_;
    bool prints_progress_ = false, ends_with_parent_ = false, is_dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> render_command() {
    return std::make_unique<RenderCommand>();
}

}  // namespace rayscope

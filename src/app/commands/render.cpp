#include <future>

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/reports/reports.hpp"
#include "app/scene_options.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "core/system.hpp"
#include "image/io.hpp"

namespace rayscope {
namespace {

constexpr int default_samples = 64;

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
        scene_.declare_file(arguments, Arguments::Need::required);
        arguments.option(
            "-o,--output", "FILE", "The file to write: .png, .jpg, .exr or .pfm", [this](auto& text) { file_ = text; },
            Arguments::Need::required);
        arguments.option("--region", "X,Y,W,H", "Render only this rectangle, measured from the top left corner",
                         [this](auto& text) { region_ = parse_region(text); });
        arguments.option(
            "--aov", "LAYER,...", list_names(names_of(Layer{})) + "; several layers go into one EXR file",
            [this](auto& text) { add_layers(text); }, Arguments::Need::repeatable);
        denoising_.declare(arguments, "Denoise the picture");
        output_.declare(arguments);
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
        declare_sequence(arguments);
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
        check_usage();
        FileClaims claims = output_.check();
        if (checkpoint_.file) claims.write("the checkpoint", *checkpoint_.file);
        if (is_sequence_) {
            scene_.time.seconds = scene_.time.seconds.value_or(0);
        } else {
            claims.write("the output", file_);
        }
        if (recipe_file_) claims.read("the expected recipe", {&*recipe_file_, 1});
        // NVIDIA's driver would set up eight hardware queues and take them down again, and a render needs only one.
        system::set_default_variable("CUDA_DEVICE_MAX_CONNECTIONS", "1");
        // Starting the drivers takes as long as reading a large scene.
        auto devices = std::async(is_dry_run_ ? std::launch::deferred : std::launch::async,
                                  [this] { return device_.open_several(); });
        const Stopwatch loading;
        Scene scene = scene_.load();
        claim_files(scene, claims);
        RenderJob job = job_for(scene);
        job.load_seconds = loading.milliseconds() / 1000;
        for (const OutputFile& frame : job.frames) claims.write("the output", frame.path);
        if (job.view.renders(Layer::picture)) warn_if_dark(scene);
        if (is_dry_run_) {
            print_recipe(scene, job);
        } else {
            run_render_job(devices.get(), std::move(scene), job, output_);
        }
        return ExitStatus::success;
    }

private:
    void declare_sequence(Arguments& arguments) {
        const auto read_frames = [this](const std::string& text) {
            is_sequence_ = true;
            frames_.reset();
            if (text.find('-') != text.npos) {
                frames_ = parse_range(text, FrameRange::last_number);
            } else if (text != "all") {
                frames_ = {0, parse_integer(text, 1, FrameRange::last_number + 1) - 1};
            }
        };
        arguments.option("--frames", "all|COUNT|FIRST-LAST",
                         "Render a sequence; each frame's number, from 0, replaces the #### in the file's name",
                         read_frames);
        arguments.option("--fps", "N", fmt::format("Frames per second. Default: {}", FrameRange().fps),
                         [this](auto& text) { fps_ = parse_number(text, 0.001, 1e6); });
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
        if (image_format_of(file_) != ImageFormat::exr && layers_.size() > 1) {
            throw UsageError("--aov: only an .exr file holds several layers");
        }
        if (fps_ && !is_sequence_) throw UsageError("--fps needs --frames");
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
        check_view(view);
        return view;
    }

    RenderJob job_for(const Scene& scene) const {
        RenderJob job{.file = file_,
                      .seconds = scene_.time.seconds,
                      .view = view_for(scene),
                      .samples = time_limit_ || noise_level_ ? scene_.samples().value_or(max_samples)
                                                             : scene.settings.samples.value_or(default_samples),
                      .time_limit = time_limit_,
                      .noise_level = noise_level_.value_or(0),
                      .purpose = first_sample_ ? Purpose::part : Purpose::result,
                      .has_several_devices = device_.names_several(),
                      .checkpoint = checkpoint_,
                      .render = device_.render,
                      .fixed_choices = device_.choices,
                      .pose = [this](Scene& posed, float seconds) { scene_.move_to(posed, seconds); },
                      .scene_name = scene_.path.value().filename().string()};
        if (!scene_.names_camera())
            job.adjust_camera = [this](Scene& moved) { scene_.adjust(moved.cameras[0], moved.world_offset); };
        if (recipe_file_) job.expected_recipe = read_recipe(*recipe_file_);
        const LoadOptions loading = scene_.load_options();
        if (loading.gltf_scene) job.load_recipe["gltf-scene"] = *loading.gltf_scene;
        if (loading.animation) job.load_recipe["animation"] = *loading.animation;
        if (loading.variant) job.load_recipe["variant"] = *loading.variant;
        if (is_sequence_) {
            job.frames = plan_sequence(scene, file_, {frames_, fps_.value_or(FrameRange().fps), *scene_.time.seconds});
        }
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
    std::filesystem::path file_;
    std::optional<Region> region_;
    std::set<Layer> layers_;
    std::optional<std::pair<int64_t, int64_t>> frames_;
    std::optional<double> fps_, time_limit_, noise_level_;
    CheckpointOptions checkpoint_;
    std::optional<uint32_t> first_sample_;
    std::optional<std::filesystem::path> recipe_file_;
    bool is_sequence_ = false, is_dry_run_ = false;
};

}  // namespace

void run_render_job(const std::vector<DeviceChoice>& devices, Scene scene, const RenderJob& job, const Output& output) {
    std::optional<JobRun> run(std::in_place, std::move(scene), job);
    std::vector<std::string> warnings;
    with_build_progress(devices[0].context, [&] { warnings = run->build(devices); });
    std::ranges::for_each(warnings, log::warning);

    system::catch_stop_signals();
    std::optional<ProgressBar> bar(std::in_place, "Rendering");
    const JobResult result = run->render({[&](double fraction) { bar->show(fraction); }, system::stop_requested});
    bar.reset();
    report_job(job, result, output);
    // Ending by a signal runs no destructors, and the checkpoint's lock file would remain.
    run.reset();
    system::exit_if_stop_requested();
}

std::unique_ptr<Command> render_command() {
    return std::make_unique<RenderCommand>();
}

}  // namespace rayscope

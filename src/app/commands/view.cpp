#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/job_runner.hpp"
#include "app/reports/reports.hpp"
#include "app/scene_options.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "core/system.hpp"
#include "job/job.hpp"
#include "viewer/state.hpp"
#include "viewer/viewer.hpp"

namespace rayscope {
namespace {

std::filesystem::path unused_picture_name() {
    return first_unused(
        [](int number) { return number == 1 ? "rayscope.png" : fmt::format("rayscope-{}.png", number); });
}

Environment load_image_environment(const std::filesystem::path& image) {
    std::vector<std::string> warnings;
    Environment environment = load_environment(absolute(image).string(), warnings);
    for (const std::string& warning : warnings) log::warning(warning);
    return environment;
}

class ViewCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        scene_.declare_file(arguments, Arguments::Need::optional);
        arguments.option(
            "--b", "AXIS=VALUE", "How side B's strategy differs from side A's; may be given several times",
            [this](auto& text) { side_b_.add(text); }, Arguments::Need::repeatable);
        arguments.option("--aov", "LAYER", list_names(viewer::viewable_layers()) + "; the layer to show at the start",
                         [this](auto& text) {
                             layer_ = parse_name<Layer>(text);
                             if (layer_ >= Layer::samples) throw Error("only `render` has the layer {}", text);
                         });
        arguments.flag("--no-vsync", "Start with vsync off", no_vsync_);
        arguments.flag("--no-denoise", "Start with the denoiser off", no_denoise_);
        arguments.option("--denoiser", "NAME",
                         list_names(names_of(Denoiser{})) + ". Default: the network, unless it is too slow",
                         [this](auto& text) { denoiser_ = parse_name<Denoiser>(text); });
        scene_.declare_looks(arguments, "Samples per pixel after which rendering pauses");
        device_.declare(arguments, {&viewer::present_axis(), 1}, [this](auto& text) { side_a_.add(text); });
    }

    ExitStatus run() override {
        device_.choices = side_a_.strategy;
        scene_.is_for_viewer = has_display();
        if (scene_.is_for_viewer) {
            run_viewer({.scene = scene_.path,
                        .load =
                            [this](const auto& file) {
                                Scene scene = load(file);
                                if (scene.settings.trace.layer == Layer::picture) warn_if_dark(scene);
                                return scene;
                            },
                        .load_options = [this](const auto& file) { return options_for(file).load_options(); },
                        .load_environment = load_image_environment,
                        .extensions = scene_extensions(),
                        .device = device_.device,
                        .strategy = [this](const Device& device) { return device_.strategy(device); },
                        .present = side_a_.present,
                        .side_b = side_b_,
                        .render = device_.render,
                        .sample_limit = scene_.samples(),
                        .adds_floor = scene_.has_ground(),
                        .vsync = !no_vsync_,
                        .denoises = !no_denoise_,
                        .denoiser = denoiser_});
        } else {
            render_instead(load(scene_.path));
        }
        return ExitStatus::success;
    }

private:
    SceneOptions options_for(const std::optional<std::filesystem::path>& file) const {
        return file == scene_.path ? scene_ : scene_.for_other_files();
    }

    Scene load(const std::optional<std::filesystem::path>& file) const {
        Scene scene = options_for(file).load(file);
        scene.settings.trace.layer = layer_.value_or(scene.settings.trace.layer);
        return scene;
    }

    void render_instead(const Scene& scene) {
        const Context context = device_.open();
        RenderJob job{.names = {{unused_picture_name()}},
                      .view = view_of(scene),
                      .samples = scene_.samples().value_or(context.device().is_cpu ? 16 : 1024),
                      .render = device_.render,
                      .fixed_choices = device_.choices};
        log::note("there is no display, so the scene is rendered to " + job.names.patterns[0].string());
        check_writable(job.names.patterns[0]);
        report_job(job, JobRunner({{context, device_.strategy(context.device())}}).run(scene, job), Output());
        system::exit_if_stop_requested();
    }

    SceneOptions scene_;
    DeviceOptions device_;
    viewer::SideChoices side_a_, side_b_;
    std::optional<Layer> layer_;
    std::optional<Denoiser> denoiser_;
    bool no_vsync_ = false, no_denoise_ = false;
};

}  // namespace

std::unique_ptr<Command> view_command() {
    return std::make_unique<ViewCommand>();
}

}  // namespace rayscope

#include <fmt/format.h>

#include "app/command.hpp"
#include "app/reports/reports.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "image/io.hpp"

namespace rayscope {
namespace {

constexpr std::string_view away_view = "away";

/// A camera outside the scene that faces away from it, so that a frame has nothing but its overhead.
Camera facing_away(Camera camera, const Box& bounds) {
    if (!bounds.empty()) {
        const vec3 step = (glm::length(bounds.size()) + glm::length(bounds.center()) + 1) * -axes_of(camera).forward;
        camera.position = bounds.center() + step;
        camera.target = camera.position + step;
    }
    camera.name = away_view;
    return camera;
}

/// A choice that changes the picture, which a side may make only with --allow-different.
struct PictureSetting {
    std::string_view name;
    void (*apply)(const std::string& value, FrameSettings& settings);
};

constexpr PictureSetting picture_settings[] = {
    {"spp", [](auto& value, auto& settings) { settings.samples = parse_integer(value, 1, 4096); }},
    {"bounces",
     [](auto& value, auto& settings) { settings.view.trace.bounces = parse_integer(value, 0, max_bounces); }},
    {"integrator", [](auto& value, auto& settings) { settings.view.trace.integrator = parse_name<Integrator>(value); }},
    {"guiding", [](auto& value, auto& settings) { settings.view.trace.guiding = parse_on_or_off(value); }},
    {"denoise", [](auto& value, auto& settings) { settings.view.denoises = parse_on_or_off(value); }},
    {"denoiser",
     [](auto& value, auto& settings) {
         settings.view.denoises = true;
         settings.view.denoiser = parse_name<Denoiser>(value);
     }},
    {"upscale",
     [](auto& value, auto& settings) { settings.view.denoises |= settings.view.upscales = parse_on_or_off(value); }},
};

/// What --a or --b changes.
struct SideOptions {
    std::vector<Choice> choices;
    std::vector<std::pair<const PictureSetting*, std::string>> changes;
    std::optional<std::filesystem::path> folder;

    void read(const std::string& text) {
        if (std::error_code ignored; std::filesystem::is_directory(text, ignored)) {
            folder = text;
            return;
        }
        if (text.find('=') == std::string::npos) throw Error("\"{}\" is neither AXIS=VALUE nor a folder", text);
        for (const std::string& choice : split(text, ',')) {
            const auto* setting = std::ranges::find(picture_settings, axis_name_in(choice), &PictureSetting::name);
            if (setting == std::end(picture_settings)) {
                choices.push_back(parse_headless_choice(choice));
                continue;
            }
            FrameSettings trial;
            setting->apply(changes.emplace_back(setting, choice.substr(choice.find('=') + 1)).second, trial);
        }
    }

    FrameSettings settings(FrameSettings frames) const {
        for (const auto& [setting, value] : changes) setting->apply(value, frames);
        frames.view.upscales &= frames.view.denoises;
        check_view(frames.view);
        return frames;
    }

    Method method(const Workbench& bench) const {
        const Device& device = bench.renderer->device();
        std::vector<Choice> all = differences(strategy_for(device), bench.strategy);
        all.insert(all.end(), choices.begin(), choices.end());
        return {strategy_for(device, all),
                folder ? bench.renderer->load_kernels(read_kernel_sources(folder)) : nullptr};
    }

    std::string name() const {
        std::vector<std::string> parts;
        if (folder) parts.push_back("the kernels of " + folder->string());
        if (!choices.empty()) parts.push_back(describe(choices));
        for (const auto& [setting, value] : changes) parts.push_back(fmt::format("{}={}", setting->name, value));
        return parts.empty() ? "unchanged" : fmt::format("{}", fmt::join(parts, ", "));
    }
};

class AbCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        using enum Arguments::Need;
        arguments.option(
            "--a", "AXIS=VALUE|FOLDER",
            "A strategy or a folder of edited kernels for side A; may be given several times",
            [this](auto& text) { sides_[0].read(text); }, repeatable);
        arguments.option(
            "--b", "AXIS=VALUE|FOLDER", "The same for side B", [this](auto& text) { sides_[1].read(text); },
            repeatable);
        arguments.option("--views", "CAMERA,...",
                         "The cameras to test, by index or name; `away` faces away from the scene. Default: all of "
                         "them, unless an option places the camera",
                         [this](auto& text) { views_ = split(text, ','); });
        experiments_.declare(arguments);
        options_.timeline.declare(arguments);
        arguments.flag("--allow-different",
                       "Compare sides whose pictures differ, and report their errors. A side may then also set spp, "
                       "bounces, integrator, guiding, denoise, denoiser or upscale",
                       allows_different_);
        arguments.option("--reference-spp", "N",
                         "The samples per pixel of the picture that errors are measured from. Default: 1024",
                         [this](auto& text) { reference_samples_ = parse_integer(text, 1, max_samples); });
        arguments.option("--difference", "FILE",
                         "Write the difference between the sides' pictures of the first view, as PNG or JPEG",
                         [this](auto& text) {
                             if (is_linear(image_format_of(text))) throw Error("the name must end in .png or .jpg");
                             options_.difference = text;
                         });
        options_.declare(arguments);
    }

    ExitStatus run() override {
        const bool changes_picture = !sides_[0].changes.empty() || !sides_[1].changes.empty();
        if (changes_picture && !allows_different_)
            throw UsageError("a side that changes the picture needs --allow-different");
        if (options_.difference && !allows_different_) throw UsageError("--difference needs --allow-different");
        options_.timeline.start();
        const Workbench bench = options_.open(true);
        const std::vector<Camera> cameras = cameras_of(bench.scene);
        const std::string delay = experiments_.describe_delay();
        AbFindings findings{
            bench, {sides_[0].name(), sides_[1].name() + delay}, {sides_[0].method(bench), sides_[1].method(bench)}};
        const FrameSettings a = sides_[0].settings(bench.frames);
        findings.is_same_code = delay.empty() && a == sides_[1].settings(bench.frames) &&
                                are_same_code(*bench.renderer, a.view, findings.sides[0], findings.sides[1]);
        if (findings.is_same_code) log::warning("both sides are the same code");
        for (const Camera& camera : cameras) compare(camera, findings);
        options_.timeline.write(bench.renderer->device());

        Report report = report_of(findings);
        report.pictures = std::move(pictures_);
        options_.output.write(report, json_of(findings));
        return ExitStatus::success;
    }

private:
    std::vector<Camera> cameras_of(const Scene& scene) const {
        std::vector<Camera> all = scene.cameras, chosen;
        for (size_t i = 0; i < all.size(); ++i) {
            if (all[i].name.empty()) all[i].name = i == 0 ? "scene" : std::to_string(i);
        }
        if (std::ranges::count(all, away_view, &Camera::name) == 0)
            all.push_back(facing_away(all[0], bounds_of(scene)));
        if (views_.empty()) return options_.scene.overrides_camera() ? std::vector{all[0]} : all;
        chosen.reserve(views_.size());
        for (const std::string& name : views_) chosen.push_back(all[find_camera(all, name, "--views")]);
        return chosen;
    }

    void compare(const Camera& camera, AbFindings& findings) {
        ProgressBar bar("Comparing the view " + camera.name);
        Renderer& renderer = *findings.bench.renderer;
        SideOfTest base{findings.bench.frames, {findings.bench.strategy}};
        base.settings.view.camera = camera;
        const std::array<SideOfTest, 2> sides{{{sides_[0].settings(base.settings), findings.sides[0]},
                                               {sides_[1].settings(base.settings), findings.sides[1]}}};
        if (!allows_different_) check_same_image(renderer, base.settings, sides[0].method, sides[1].method);
        FrameWorkload a(renderer, sides[0].settings, sides[0].method), b(renderer, sides[1].settings, sides[1].method);
        findings.views.push_back(experiments_.run(camera.name, a, b, base.settings.view.trace.seed, {}, bar));

        if (!allows_different_) {
            if (!options_.output.shows_pictures()) return;
            return show("The view " + camera.name, picture_of_side(renderer, sides[0]));
        }
        const PictureErrors& errors =
            findings.errors.emplace_back(measure_errors(renderer, base, reference_samples_, sides));
        const ByteImage difference = difference_image(errors.pictures[0], errors.pictures[1]);
        if (options_.difference && findings.errors.size() == 1) write_image(*options_.difference, difference);
        show("The view " + camera.name + " on side A", errors.pictures[0]);
        show("The view " + camera.name + " on side B", errors.pictures[1]);
        show(fmt::format("Their difference, multiplied by {}", difference_gain), difference);
        show("The reference", errors.reference);
    }

    void show(std::string title, const ByteImage& image) {
        if (options_.output.shows_pictures()) pictures_.push_back(picture_of(std::move(title), image));
    }

    WorkbenchOptions options_;
    ExperimentOptions experiments_;
    std::array<SideOptions, 2> sides_;
    std::vector<std::string> views_;
    bool allows_different_ = false;
    int reference_samples_ = 1024;
    std::vector<Picture> pictures_;
};

}  // namespace

std::unique_ptr<Command> ab_command() {
    return std::make_unique<AbCommand>();
}

}  // namespace rayscope

#include "app/command.hpp"
#include "app/reports/reports.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"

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

/// What --a or --b changes.
struct SideOptions {
    std::vector<Choice> choices;
    std::optional<std::filesystem::path> folder;

    void read(const std::string& text) {
        if (std::error_code ignored; std::filesystem::is_directory(text, ignored)) {
            folder = text;
            return;
        }
        if (text.find('=') == std::string::npos) throw Error("\"{}\" is neither AXIS=VALUE nor a folder", text);
        for (const std::string& choice : split(text, ',')) choices.push_back(parse_headless_choice(choice));
    }

    Method method(const Workbench& bench) const {
        const Device& device = bench.renderer->device();
        std::vector<Choice> all = differences(strategy_for(device), bench.strategy);
        all.insert(all.end(), choices.begin(), choices.end());
        return {strategy_for(device, all),
                folder ? bench.renderer->load_kernels(read_kernel_sources(folder)) : nullptr};
    }

    std::string name() const {
        if (!folder) return choices.empty() ? "unchanged" : describe(choices);
        return fmt::format("the kernels of {}{}{}", folder->string(), choices.empty() ? "" : ", ", describe(choices));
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
        arguments.option(
            "--blocks", "N",
            fmt::format(
                "The number of blocks of four runs; more blocks give a narrower interval. Default and minimum: {}",
                default_blocks),
            [this](auto& text) { plan_.blocks = parse_integer(text, default_blocks, max_blocks); });
        arguments.option("--frames", "N", "Frames in each run. Default: enough for 4 ms",
                         [this](auto& text) { plan_.frames_per_run = parse_integer(text, 1, 10'000); });
        arguments.option("--repeat", "N", "Repeat the experiment, and count the verdicts",
                         [this](auto& text) { repeats_ = parse_integer(text, 1, 10'000); });
        arguments.option("--plant", "PERCENT",
                         "Slow B down by this much, to check that the test finds such a difference",
                         [this](auto& text) { planted_ = parse_number(text, 0, 1000) / 100; });
        options_.declare(arguments);
    }

    ExitStatus run() override {
        const Workbench bench = options_.open(true);
        const std::vector<Camera> cameras = cameras_of(bench.scene);
        AbFindings findings{
            bench, {sides_[0].name(), sides_[1].name()}, {sides_[0].method(bench), sides_[1].method(bench)}};
        if (planted_ > 0) findings.names[1] += fmt::format(", slowed by {:g}%", 100 * planted_);
        findings.is_same_code =
            planted_ == 0 && are_same_code(*bench.renderer, bench.frames.view, findings.sides[0], findings.sides[1]);
        if (findings.is_same_code) log::warning("both sides are the same code");
        for (const Camera& camera : cameras) findings.views.push_back(compare(bench, findings.sides, camera));
        options_.output.write(report_of(findings), json_of(findings));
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
        if (views_.empty()) return options_.scene.places_camera() ? std::vector{all[0]} : all;
        chosen.reserve(views_.size());
        for (const std::string& name : views_) chosen.push_back(all[find_camera(all, name, "--views")]);
        return chosen;
    }

    ViewOutcome compare(const Workbench& bench, const std::array<Method, 2>& sides, const Camera& camera) const {
        ProgressBar bar("Comparing the view " + camera.name);
        FrameSettings frames = bench.frames;
        frames.view.camera = camera;
        check_same_image(*bench.renderer, frames, sides[0], sides[1]);
        FrameWorkload a(*bench.renderer, frames, sides[0]), plain_b(*bench.renderer, frames, sides[1]);
        std::optional<SlowedWorkload> slowed_b;
        Workload& b = planted_ > 0 ? static_cast<Workload&>(slowed_b.emplace(plain_b, planted_)) : plain_b;
        ViewOutcome outcome{camera.name};
        for (int repeat = 0; repeat < repeats_; ++repeat) {
            AbPlan plan = plan_;
            plan.seed = frames.view.trace.seed + repeat;
            const Stopwatch watch;
            outcome.runs.push_back(
                run_ab(a, b, plan, [&](double fraction) { bar.show((repeat + fraction) / repeats_); }));
            outcome.seconds = std::max(outcome.seconds, watch.milliseconds() / 1000);
        }
        return outcome;
    }

    WorkbenchOptions options_;
    std::array<SideOptions, 2> sides_;
    std::vector<std::string> views_;
    AbPlan plan_;
    int repeats_ = 1;
    double planted_ = 0;
};

}  // namespace

std::unique_ptr<Command> ab_command() {
    return std::make_unique<AbCommand>();
}

}  // namespace rayscope

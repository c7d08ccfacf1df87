#include "app/baseline.hpp"
#include "app/command.hpp"
#include "app/experiment_options.hpp"
#include "app/reports/reports.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"

namespace rayscope {
namespace {

class BenchCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option("--frames", "N", "The number of frames to time. Default: 100 on a GPU, and otherwise 10",
                         [this](auto& text) { frames_ = parse_integer(text, 1, 1'000'000); });
        arguments.option("--warmup", "N", "Untimed frames before the timed ones. Default: a fifth as many",
                         [this](auto& text) { warmup_ = parse_integer(text, 0, 1'000'000); });
        arguments.flag("--still", "Do not follow the scene's camera path or animation", is_still_);
        arguments.option(
            "--sweep", "AXIS,...", "Rank every combination of the values of these axes",
            [this](auto& text) { add_axes(text); }, Arguments::Need::repeatable);
        baseline_.declare(arguments);
        options_.timeline.declare(arguments);
        arguments.option("--overhead", "yes|no",
                         "Measure what profiling costs. Default: yes on a GPU if a frame takes under 8 ms",
                         [this](auto& text) { overhead_ = parse_yes_or_no(text); });
        options_.declare(arguments);
    }

    ExitStatus run() override {
        baseline_.read("bench");
        options_.timeline.start();
        options_.may_animate = !is_still_;
        Workbench bench = options_.open(!axes_.empty());
        // A guided frame does more work, which must not count as a regression.
        if (baseline_.is_from_before_guiding()) bench.frames.view.trace.guiding = false;
        const BenchFindings findings = measure(bench);
        Report report = report_of(findings);
        if (options_.output.shows_pictures())
            report.pictures = {picture_of("The last frame", bench.renderer->read_picture(bench.frames.display))};
        Json json = json_of(findings);
        if (!axes_.empty()) add_sweep(bench, report, json);
        const ExitStatus status = baseline_.judge(report, json);
        options_.output.write(report, json);
        return status;
    }

private:
    void add_axes(const std::string& list) {
        for (const std::string& name : split(list, ',')) {
            const Axis& axis = find_headless_axis(name);
            if (std::ranges::count(axes_, &axis) == 0) axes_.push_back(&axis);
        }
    }

    /// Returns null if nothing moves. The timed frames span the whole of the animation and the camera path.
    std::function<void(double)> motion_of(Workbench& bench) const {
        const bool is_animated = bench.scene.animation.duration > 0;
        if (!is_animated && (bench.scene.path.empty() || options_.scene.moves_camera())) return nullptr;
        return [this, &bench, is_animated](double fraction) {
            Scene& scene = bench.scene;
            options_.scene.move_to(scene,
                                   std::lerp(is_animated ? 0 : scene.path[0].time, duration_of(scene), fraction));
            if (is_animated) bench.renderer->update(scene);
            View view = bench.frames.view;
            view.camera = scene.cameras[0];
            bench.renderer->set_view(view);
        };
    }

    BenchFindings measure(Workbench& bench) const {
        Renderer& renderer = *bench.renderer;
        const int frames = frames_.value_or(renderer.device().is_gpu ? 100 : 10);
        BenchPlan plan{frames, warmup_.value_or(frames / 5)};
        if (!is_still_) plan.advance = motion_of(bench);
        FrameWorkload workload(renderer, bench.frames, {bench.strategy});
        BenchFindings findings{bench, run_bench(workload, plan), workload.totals_of_last(frames),
                               plan.advance != nullptr};
        options_.timeline.write(renderer.device());
        if (const uint64_t created = objects_created(findings.result.api); created > 0) {
            log::warning(fmt::format("{} OpenCL objects were created in the steady state", created));
        }
        if (overhead_.value_or(renderer.device().is_gpu && findings.result.frame_ms.median < 8)) {
            findings.overhead = profiling_overhead(workload);
        }
        return findings;
    }

    void add_sweep(const Workbench& bench, Report& report, Json& json) const {
        ProgressBar bar("Sweeping");
        const std::vector<Candidate> ranking =
            sweep(*bench.renderer, bench.frames, bench.strategy, axes_, [&](double fraction) { bar.show(fraction); });
        report.tables.clear();
        report.plots.clear();
        add_candidates(report, "Each combination against the strategy above, with the fastest first", bench.strategy,
                       ranking);
        report.findings = {
            fmt::format("With 95% confidence, all {} intervals contain their true ratios.", ranking.size())};
        for (const Candidate& candidate : ranking) json["sweep"].push_back(json_of(candidate));
    }

    WorkbenchOptions options_;
    std::optional<int> frames_, warmup_;
    std::vector<const Axis*> axes_;
    Baseline baseline_;
    std::optional<bool> overhead_;
    bool is_still_ = false;
};

}  // namespace

std::unique_ptr<Command> bench_command() {
    return std::make_unique<BenchCommand>();
}

}  // namespace rayscope

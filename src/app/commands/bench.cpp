#include "measure/bench.hpp"

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "app/values.hpp"
#include "core/log.hpp"

namespace rayscope {
namespace {

Json json_of(const Summary& summary) {
    return {{"median", summary.median}, {"p95", summary.p95},   {"p99", summary.p99},      {"min", summary.min},
            {"max", summary.max},       {"mean", summary.mean}, {"spread", summary.spread}};
}

Json json_of(const BenchPlan& plan, const BenchResult& result) {
    Json stages = Json::array(), api = Json::array();
    for (const auto& [name, ms, on_host] : result.stages) {
        const auto field = [&ms = ms](double Summary::*member) { return ms ? Json((*ms).*member) : Json(); };
        stages.push_back({{"name", name},
                          {"median_ms", field(&Summary::median)},
                          {"p95_ms", field(&Summary::p95)},
                          {"p99_ms", field(&Summary::p99)},
                          {"spread_ms", field(&Summary::spread)},
                          {"clock", on_host ? "host" : "device"}});
    }
    for (const ApiFunction& function : result.api) {
        api.push_back({{"name", function.name},
                       {"calls", function.calls},
                       {"total_ms", function.total_ms},
                       {"min_ms", function.min_ms},
                       {"max_ms", function.max_ms}});
    }
    return {{"size", {plan.view.size.x, plan.view.size.y}},
            {"spp", plan.samples},
            {"bounces", plan.view.trace.bounces},
            {"frames", plan.frames},
            {"frame_ms", json_of(result.frame_ms)},
            {"stages", stages},
            {"rays_per_frame", std::llround(result.rays_per_frame)},
            {"mrays_per_s", result.mrays_per_s()},
            {"dropped_samples", result.dropped_samples},
            {"created_while_rendering", objects_created(result.api)},
            {"api", api}};
}

std::string table_of(const BenchPlan& plan, const BenchResult& result) {
    std::string text = fmt::format("{}x{}, {} spp, {} bounces, {} frames\n\n{:<22}{:>10}{:>10}{:>10}{:>10}\n",
                                   plan.view.size.x, plan.view.size.y, plan.samples, plan.view.trace.bounces,
                                   plan.frames, "ms", "median", "p95", "p99", "spread");
    const auto add_row = [&](const std::string& name, const std::optional<Summary>& ms) {
        text +=
            ms ? fmt::format("{:<22}{:10.3f}{:10.3f}{:10.3f}{:10.3f}\n", name, ms->median, ms->p95, ms->p99, ms->spread)
               : fmt::format("{:<21}unavailable\n", name);
    };
    for (const StageSummary& stage : result.stages)
        add_row(std::string(stage.name) + (stage.on_host ? " (host)" : ""), stage.ms);
    add_row("frame", result.frame_ms);
    return text + fmt::format("\n{:.0f} rays a frame, {:.1f} Mrays/s; {} OpenCL objects created while rendering\n",
                              result.rays_per_frame, result.mrays_per_s(), objects_created(result.api));
}

class BenchCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        scene_.declare_file(arguments, Arguments::Need::required);
        arguments.option("--frames", "N", "Frames to time. Default: 100 on a GPU, else 10",
                         [this](auto& text) { frames_ = parse_integer(text, 1, 1'000'000); });
        arguments.option("--warmup", "N", "Frames before those. Default: a fifth as many",
                         [this](auto& text) { warmup_ = parse_integer(text, 0, 1'000'000); });
        output_.declare(arguments);
        scene_.declare_looks(arguments, "Samples a pixel and frame. Default: 1");
        device_.declare(arguments);
    }

    ExitStatus run() override {
        output_.check();
        const Scene scene = scene_.load();
        const Context context = device_.open();
        const Strategy strategy = strategy_for(context.device(), device_.choices);
        const int frames = frames_.value_or(context.device().is_gpu ? 100 : 10);
        const BenchPlan plan{view_of(scene), scene.settings.display, scene_.samples().value_or(1), frames,
                             warmup_.value_or(frames / 5)};
        Renderer renderer(context, scene, strategy, plan.view.trace, device_.render);
        for (const std::string& warning : renderer.warnings()) log::warning(warning);

        const BenchResult result = run_bench(renderer, plan);
        Json json = json_of_run(context.device(), strategy);
        json.update(json_of(plan, result));
        output_.write(describe_run(context.device(), strategy) + "\n" + table_of(plan, result), json);
        return ExitStatus::success;
    }

private:
    SceneOptions scene_;
    DeviceOptions device_;
    Output output_;
    std::optional<int> frames_, warmup_;
};

}  // namespace

std::unique_ptr<Command> bench_command() {
    return std::make_unique<BenchCommand>();
}

}  // namespace rayscope

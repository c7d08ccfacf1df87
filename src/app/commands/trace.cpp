#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/npy.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "app/values.hpp"
#include "core/log.hpp"
#include "measure/summary.hpp"
#include "render/ray_caster.hpp"

namespace rayscope {
namespace {

std::vector<GivenRay> read_rays(const std::filesystem::path& path) {
    const std::string bytes = read_npy(path, sizeof(GivenRay) / sizeof(float));
    std::vector<GivenRay> rays(bytes.size() / sizeof(GivenRay));
    std::copy_n(bytes.data(), bytes.size(), reinterpret_cast<char*>(rays.data()));
    return rays;
}

class TraceCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        using enum Arguments::Need;
        scene_.declare_file(arguments, required);
        arguments.option(
            "--rays", "R.npy", "float32, N x 8: origin, tmin, direction, tmax", [this](auto& text) { rays_ = text; },
            required);
        arguments.option(
            "--hits", "H.npy", "Written as float32, N x 4: t or -1, u, v, triangle",
            [this](auto& text) { hits_ = text; }, required);
        arguments.flag("--coherent", "Use the traversal of camera rays", coherent_);
        arguments.option("--repeats", "N", "Timed runs. Default: 21 on a GPU, else 3",
                         [this](auto& text) { repeats_ = parse_integer(text, 1, 100'000); });
        arguments.flag("--count", "Also count the nodes and triangles that a ray visits, and the lanes in use",
                       counts_);
        output_.declare(arguments);
        device_.declare(arguments);
    }

    ExitStatus run() override {
        FileClaims claims = output_.check();
        claims.read("the rays", {&rays_, 1});
        claims.write("the hits", hits_);
        const std::vector<GivenRay> rays = read_rays(rays_);
        Scene scene = scene_.load();
        claim_files(scene, claims);
        if (constexpr uint64_t exact_in_a_float = 1 << 24; triangle_count(scene) > exact_in_a_float)
            log::warning(
                fmt::format("triangle numbers above {} are rounded, as the hits are floats", exact_in_a_float));
        const Context context = device_.open();
        const Strategy strategy = device_.strategy(context.device());
        RayCaster caster(context, std::move(scene), device_.render);
        const CastResult result =
            caster.cast(rays, strategy, coherent_, repeats_.value_or(context.device().is_gpu ? 21 : 3));
        write_npy(hits_, std::as_bytes(std::span(result.hits)), sizeof(FoundHit) / sizeof(float));

        const double ms = median(result.repeat_ms),
                     speed = rays.empty() ? 0 : static_cast<double>(rays.size()) / ms / 1000;
        const auto hits = std::ranges::count_if(result.hits, [](const FoundHit& hit) { return hit.t >= 0; });
        Json json = json_of_run(context.device(), strategy);
        json.update({{"rays", rays.size()}, {"hits", hits}, {"median_ms", ms}, {"mrays_per_s", speed}});
        std::string text = fmt::format("{} of {} rays hit, in {:.3f} ms on {}: {:.1f} Mrays/s\n", hits, rays.size(), ms,
                                       context.device().name, speed);
        if (counts_) {
            const auto [nodes, pairs, node_turns, pair_turns] = caster.count_work(rays, strategy, coherent_);
            json["work"] = {{"nodes", nodes},
                            {"pairs", pairs},
                            {"node_lanes", nodes / node_turns},
                            {"pair_lanes", pairs / pair_turns}};
            text += fmt::format(
                "a ray visits {:.2f} nodes with {:.1f} lanes in use, and {:.2f} triangle pairs with {:.1f}\n", nodes,
                nodes / node_turns, pairs, pairs / pair_turns);
        }
        output_.write(text, json);
        return ExitStatus::success;
    }

private:
    SceneOptions scene_;
    DeviceOptions device_;
    Output output_;
    std::filesystem::path rays_, hits_;
    bool coherent_ = false, counts_ = false;
    std::optional<int> repeats_;
};

}  // namespace

std::unique_ptr<Command> trace_command() {
    return std::make_unique<TraceCommand>();
}

}  // namespace rayscope

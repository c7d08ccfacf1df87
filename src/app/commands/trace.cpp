#include <cstring>

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "import/npy.hpp"
#include "measure/statistics.hpp"
#include "render/ray_caster.hpp"

namespace rayscope {
namespace {

constexpr size_t numbers_per_ray = 8;

NpyArray read_rays(const std::filesystem::path& path) {
    NpyArray rows = read_npy(path);
    if (rows.type != "<f4" && rows.type != "<f8")
        throw Error("{}: its numbers are not little-endian float32 or float64", path.string());
    if (rows.shape.size() != 2 || rows.shape[1] != numbers_per_ray)
        throw Error("{}: its shape is not N x {}", path.string(), numbers_per_ray);
    return rows;
}

std::vector<GivenRay> rays_in_scene(const NpyArray& rows, glm::dvec3 world_offset) {
    std::vector<GivenRay> rays(rows.shape[0]);
    const bool has_floats = rows.type == "<f4";
    for (size_t i = 0; i < rays.size(); ++i) {
        const auto read = [&](auto value, size_t column) -> double {
            std::memcpy(&value, &rows.bytes[(i * numbers_per_ray + column) * sizeof(value)], sizeof(value));
            return value;
        };
        const auto at = [&](size_t column) { return has_floats ? read(0.0f, column) : read(0.0, column); };
        rays[i] = {to_scene_space({at(0), at(1), at(2)}, world_offset), static_cast<float>(at(3)),
                   vec3(at(4), at(5), at(6)), static_cast<float>(at(7))};
    }
    return rays;
}

class TraceCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        using enum Arguments::Need;
        scene_.declare_file(arguments, required);
        arguments.option(
            "--rays", "R.npy", "The rays, as N x 8 float32 or float64: origin, tmin, direction, tmax",
            [this](auto& text) { rays_ = text; }, required);
        arguments.option(
            "--hits", "H.npy", "The file to write, as N x 4 float32: t (or -1 for a miss), u, v, triangle",
            [this](auto& text) { hits_ = text; }, required);
        arguments.flag("--coherent", "Use the traversal of camera rays", coherent_);
        arguments.option("--repeats", "N", "The number of timed runs. Default: 21 on a GPU, and otherwise 3",
                         [this](auto& text) { repeats_ = parse_integer(text, 1, 100'000); });
        arguments.flag("--count", "Also count the nodes and triangle pairs that a ray visits, and the lanes in use",
                       counts_);
        output_.declare(arguments);
        device_.declare(arguments);
    }

    ExitStatus run() override {
        FileClaims claims = output_.check();
        claims.read("the rays", {&rays_, 1});
        claims.write("the hits", hits_);
        NpyArray rows = read_rays(rays_);
        Scene scene = scene_.load();
        const std::vector<GivenRay> rays = rays_in_scene(std::exchange(rows, {}), scene.world_offset);
        claim_files(scene, claims);
        if (constexpr uint64_t exact_in_a_float = 1 << 24; triangle_count(scene) > exact_in_a_float)
            log::warning(
                fmt::format("triangle numbers above {} are rounded, as the hits are floats", exact_in_a_float));
        const Context context = device_.open();
        const Strategy strategy = device_.strategy(context.device());
        RayCaster caster(context, std::move(scene), device_.render, strategy.builder);
        const CastResult result =
            caster.cast(rays, strategy, coherent_, repeats_.value_or(context.device().is_gpu ? 21 : 3));
        write_npy(hits_, std::as_bytes(std::span(result.hits)), sizeof(FoundHit) / sizeof(float));

        const double ms = median(result.repeat_ms),
                     speed = rays.empty() ? 0 : static_cast<double>(rays.size()) / ms / 1000;
        const auto hits = std::ranges::count_if(result.hits, [](const FoundHit& hit) { return hit.t >= 0; });
        Json json = json_of_run(context.device(), strategy);
        json.update({{"rays", rays.size()},
                     {"hits", hits},
                     {"median_ms", ms},
                     {"mrays_per_s", speed},
                     {"bvh_seconds", caster.bvh_seconds()}});
        std::string text = fmt::format("{} of {} rays hit, in {:.3f} ms on {}: {:.1f} Mrays/s\n", hits, rays.size(), ms,
                                       context.device().name, speed);
        if (counts_) {
            const auto [nodes, pairs, node_steps, pair_steps] = caster.count_work(rays, strategy, coherent_);
            json["work"] = {{"nodes", nodes},
                            {"pairs", pairs},
                            {"node_lanes", nodes / node_steps},
                            {"pair_lanes", pairs / pair_steps}};
            text += fmt::format(
                "a ray visits {:.2f} nodes with {:.1f} lanes in use, and {:.2f} triangle pairs with {:.1f}\n", nodes,
                nodes / node_steps, pairs, pairs / pair_steps);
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

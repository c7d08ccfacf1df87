#include <charconv>
#include <cstring>

#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "measure/statistics.hpp"
#include "render/ray_caster.hpp"

namespace rayscope {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// The rows of a matrix of float32 or float64 numbers.
struct NpyRows {
    std::string bytes;
    size_t number_size = sizeof(float);

    size_t number_count() const { return bytes.size() / number_size; }

    double number(size_t index) const {
        const auto read = [&](auto value) {
            std::memcpy(&value, &bytes[index * sizeof(value)], sizeof(value));
            return value;
        };
        return number_size == sizeof(float) ? read(0.0f) : read(0.0);
    }
};

/// Reads a NumPy file that holds a matrix in C order.
NpyRows read_npy(const std::filesystem::path& path, size_t columns) {
    std::string bytes = read_file(path);
    if (!bytes.starts_with(npy_magic) || bytes.size() < 12)
        throw Error("{}: it is not a NumPy .npy file", path.string());
    const size_t header_start = bytes[6] == 1 ? 10 : 12;
    uint32_t header_size = 0;
    std::memcpy(&header_size, &bytes[8], header_start - 8);
    std::string header = bytes.substr(header_start, header_size);
    bytes.erase(0, header_start + header_size);
    std::erase(header, ' ');

    const auto says = [&](std::string_view text) { return header.find(text) != std::string::npos; };
    const size_t number_size = says("'descr':'<f4'") ? sizeof(float) : says("'descr':'<f8'") ? sizeof(double) : 0;
    if (number_size == 0) throw Error("{}: its numbers are not little-endian float32 or float64", path.string());
    if (!says("'fortran_order':False")) throw Error("{}: it is not in C order", path.string());
    constexpr std::string_view key = "'shape':(";
    const std::string shape = says(key) ? header.substr(header.find(key) + key.size()) : "";
    size_t rows = 0;
    const std::string_view rest = std::from_chars(shape.data(), shape.data() + shape.size(), rows).ptr;
    if (!rest.starts_with(fmt::format(",{})", columns)))
        throw Error("{}: its shape is not N x {}", path.string(), columns);
    if (const size_t found = bytes.size() / (columns * number_size); found < rows) {
        throw Error("{}: it is cut off after {} of its {} rows", path.string(), found, rows);
    }
    bytes.resize(rows * columns * number_size);
    return {std::move(bytes), number_size};
}

void write_npy(const std::filesystem::path& path, std::span<const std::byte> rows, size_t columns) {
    // The format wants the data to start at a multiple of 64 bytes.
    constexpr char header_size = 128 - 10;
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                           rows.size() / (columns * sizeof(float)), columns);
    std::string bytes =
        std::string(npy_magic) + std::string{1, 0, header_size, 0} + fmt::format("{:<{}}\n", header, header_size - 1);
    bytes.append(reinterpret_cast<const char*>(rows.data()), rows.size());
    write_file(path, bytes);
}

constexpr size_t numbers_per_ray = 8;

std::vector<GivenRay> rays_in_scene(const NpyRows& rows, glm::dvec3 world_offset) {
    std::vector<GivenRay> rays(rows.number_count() / numbers_per_ray);
    for (size_t i = 0; i < rays.size(); ++i) {
        const auto at = [&](size_t column) { return rows.number(i * numbers_per_ray + column); };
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
        NpyRows rows = read_npy(rays_, numbers_per_ray);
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

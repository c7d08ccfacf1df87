// One chi-square harness for every sampler, over the renderer's own kernel code.

#include <glm/ext/matrix_transform.hpp>

#include <random>

#include "compute/queue.hpp"
#include "core/files.hpp"
#include "fixture.hpp"
#include "import/load.hpp"
#include "render/device_scene.hpp"
#include "shared/guide.h"

namespace rayscope::test {
namespace {

constexpr int rows = 16, columns = 32;

/// Exceeded with a probability of 3e-5 by a sampler that is right.
constexpr double most_deviations = 4;

class Samplers {
public:
    explicit Samplers(const Scene& scene) {
        const TemporaryFolder folder;
        folder.write("entry/given_rays.cl", read_file(project_file("tests/render/samplers.cl")));
        scene_ = upload_scene(test_context(), scene, {.kernel_folder = folder.path(), .all_features = true});
    }

    /// From now on the samples follow this cell.
    void guide_by(const gpu::GuideCell& cell, vec3 facing) {
        variant_.is_guided = true;
        guide_view_ = {.eye = {facing, 1}, .height_at_eye = 1};
        guide_slots_ = test_context().create_buffer("the test", sizeof(uint32_t) << GUIDE_SLOT_BITS);
        guide_cells_ = test_context().create_buffer("the test", 2 * sizeof(cell));
        const std::array cells{gpu::GuideCell{}, cell};
        queue_.clear("test", guide_slots_);
        queue_.write("test", guide_cells_, std::as_bytes(std::span(cells)), Queue::Blocks::yes);
        Kernel& kernel = scene_.kernels->get({"given_rays", "place_cell"}, variant_);
        queue_.launch("test", kernel.with({{"guide_view", guide_view_}, {"guide_slots", guide_slots_}}), 1, 1);
    }

    std::vector<vec4> draw(vec4 probe, size_t count) { return run("draw", probe, std::vector<vec4>(count)); }

    /// How far Pearson's statistic lies above its mean, in standard deviations (by Wilson and Hilferty's cube root).
    double misfit(vec4 drawn, vec4 claimed, int side = 32) {
        constexpr size_t count = 1 << 17;
        std::vector<double> seen(rows * columns + 1), expected = bin_probabilities(claimed, side);
        for (const vec4& sample : draw(drawn, count)) ++seen[bin_of(sample)];

        double statistic = 0, freedom = 0, pooled_seen = 0, pooled_expected = 0;
        for (size_t bin = 0; bin < seen.size(); ++bin) {
            // The bin of failed draws is known only as well as the sum of the others.
            if (const double mean = expected[bin] * count; mean < (bin == rows * columns ? 0.01 * count : 10)) {
                pooled_seen += seen[bin];
                pooled_expected += mean;
            } else {
                statistic += std::pow(seen[bin] - mean, 2) / mean;
                ++freedom;
            }
        }
        statistic += std::pow(pooled_seen - pooled_expected, 2) / std::max(pooled_expected, 0.005 * count);
        EXPECT_GT(freedom, 4) << "too few bins to tell";
        return (std::cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom));
    }
    double misfit(vec4 probe) { return misfit(probe, probe); }

private:
    static size_t bin_of(vec3 direction) {
        if (direction == vec3(0)) return rows * columns;
        const int row = static_cast<int>(std::acos(std::clamp(direction.z, -1.0f, 1.0f)) / pi * rows);
        const int column = static_cast<int>((std::atan2(direction.y, direction.x) / (2 * pi) + 0.5f) * columns);
        return std::min(row, rows - 1) * columns + std::min(column, columns - 1);
    }

    /// Integrates the density over each bin, on a grid that lines up with a 1k map's cells. The last is the probability
    /// of no sample.
    std::vector<double> bin_probabilities(vec4 probe, int side) {
        const int points = side * side;
        std::vector<vec4> directions;
        for (int bin = 0; bin < rows * columns; ++bin) {
            const int row = bin / columns, column = bin % columns;
            for (int i = 0; i < points; ++i) {
                const glm::dvec2 offset = (glm::dvec2(ivec2(i % side, i / side)) + 0.5) / static_cast<double>(side);
                const double down = std::numbers::pi * (row + offset.y) / rows;
                const double around = 2 * std::numbers::pi * ((column + offset.x) / columns - 0.5);
                directions.emplace_back(std::sin(down) * std::cos(around), std::sin(down) * std::sin(around),
                                        std::cos(down), 0);
            }
        }
        directions = run("density", probe, std::move(directions));
        std::vector<double> probabilities(rows * columns);
        for (size_t i = 0; i < directions.size(); ++i) {
            probabilities[i / points] +=
                directions[i].w * glm::length(vec2(directions[i])) * 2 * pi * pi / directions.size();
        }
        probabilities.push_back(1 - std::accumulate(probabilities.begin(), probabilities.end(), 0.0));
        return probabilities;
    }

    std::vector<vec4> run(const char* name, vec4 probe, std::vector<vec4> items) {
        const auto bytes = std::as_writable_bytes(std::span(items));
        const Memory buffer = test_context().create_buffer("the test", bytes.size());
        queue_.write("test", buffer, bytes);
        Kernel& kernel = scene_.kernels->get({"given_rays", name}, variant_);
        if (variant_.is_guided) {
            kernel.set({"guide_view", guide_view_});
            kernel.set({"guide_slots", guide_slots_});
            kernel.set({"guide_cells", guide_cells_});
        }
        for (const KernelArgument& argument : scene_.arguments()) kernel.set(argument);
        queue_.launch("test", kernel.with({{"probe", probe}, {"results", buffer}}), items.size(), 32);
        queue_.read("test", buffer, bytes);
        queue_.finish();
        return items;
    }

    DeviceScene scene_;
    KernelVariant variant_;
    gpu::GuideView guide_view_{};
    Memory guide_slots_, guide_cells_;
    Queue queue_{test_context()};
};

vec4 viewing(size_t material, float cosine, float azimuth = 0.6f) {
    return {std::sqrt(1 - cosine * cosine) * vec2(std::cos(azimuth), std::sin(azimuth)), cosine, material};
}

const vec4 lights_from_origin(0, 0, 0, -1);

/// Its distributions are very uneven, and some of their choices have no probability at all.
gpu::GuideCell random_cell() {
    std::mt19937 random(7);
    const auto fill = [&](std::span<uint16_t> cdf) {
        std::vector<double> sums(cdf.size());
        for (double& weight : sums) weight = random() % 5 == 0 ? 0 : std::pow(1 + random() % 9, 2);
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        std::ranges::transform(sums, cdf.begin(), [&](double sum) { return std::lround(32768 * sum / sums.back()); });
    };
    gpu::GuideCell cell{.guided_share = 0.8f, .vertices = 1000};
    fill(cell.cluster_cdf);
    fill(cell.row_cdf);
    for (auto& cdf : cell.column_cdfs) fill(cdf);
    return cell;
}

TEST(ChiSquare, TheGuideMixedWithTheBsdf) {
    const Scene scene{.materials = {{.name = "diffuse", .specular = 0},
                                    {.name = "plastic", .base_color = {0.1f, 0.2f, 0.3f}, .roughness = 0.5f},
                                    {.name = "rough metal", .metallic = 1, .roughness = 0.6f},
                                    {.name = "thin", .roughness = 0.45f, .transmission = 0.5f}}};
    Samplers samplers(scene);
    const auto share_below = [&] {
        const std::vector<vec4> samples = samplers.draw(viewing(0, 0.7f), 4096);
        return static_cast<double>(std::ranges::count_if(samples, [](vec4 sample) { return sample.z < 0; })) / 4096;
    };
    EXPECT_EQ(share_below(), 0);
    for (int facing = 0; facing < 6; ++facing) {
        vec3 axis(0);
        axis[facing / 2] = facing % 2 ? -1 : 1;
        samplers.guide_by(random_cell(), axis);
        EXPECT_GT(share_below(), 0.05) << "only the guide samples below the surface";
        for (size_t i = 0; i < (axis.z > 0 ? scene.materials.size() : 1); ++i) {
            // The density has steps, which take a fine grid to integrate.
            const vec4 probe = viewing(i, 0.7f);
            EXPECT_LT(samplers.misfit(probe, probe, 96), most_deviations) << scene.materials[i].name << ", " << facing;
        }
    }
}

TEST(ChiSquare, EveryLobeOfTheBsdf) {
    const Scene scene{
        .materials = {
            {.name = "diffuse", .specular = 0},
            {.name = "plastic", .base_color = {0.1f, 0.2f, 0.3f}, .roughness = 0.4f},
            {.name = "metal", .metallic = 1, .roughness = 0.3f},
            {.name = "rough metal", .metallic = 1, .roughness = 1},
            {.name = "brushed", .metallic = 1, .roughness = 0.35f, .anisotropy = 0.7f, .anisotropy_rotation = 1},
            {.name = "thin", .roughness = 0.45f, .transmission = 0.7f},
            {.name = "glass", .roughness = 0.55f, .transmission = 1, .solid = true},
            {.name = "dense glass", .roughness = 0.9f, .ior = 2.4f, .transmission = 0.6f, .solid = true},
            {.name = "coat", .base_color = vec3(0.1f), .clearcoat = 1, .clearcoat_roughness = 0.35f},
            {.name = "sheen", .base_color = vec3(0.2f), .sheen_color = vec3(1), .sheen_roughness = 0.4f},
            {.name = "film", .base_color = vec3(0.1f), .metallic = 0.5f, .roughness = 0.4f, .iridescence = 0.8f},
            {.name = "glass with a film",
             .roughness = 0.55f,
             .transmission = 1,
             .solid = true,
             .iridescence = 1,
             .iridescence_ior = 2},
            {.name = "translucent", .roughness = 0.4f, .diffuse_transmission = 0.5f},
            {.name = "Beckmann", .metallic = 1, .roughness = 0.5f, .metal_extinction = vec3(3), .beckmann = true},
            {.name = "brushed Beckmann",
             .metallic = 1,
             .roughness = 0.4f,
             .anisotropy = 0.7f,
             .anisotropy_rotation = 1,
             .beckmann = true},
            {.name = "Beckmann glass", .roughness = 0.7f, .transmission = 1, .solid = true, .beckmann = true},
            {.name = "varnish", .base_color = vec3(0.2f), .roughness = 0.4f, .exact_fresnel = true, .varnished = true},
        }};
    Samplers samplers(scene);
    for (size_t i = 0; i < scene.materials.size(); ++i) {
        for (const float cosine : {0.95f, 0.2f, -0.6f}) {
            EXPECT_LT(samplers.misfit(viewing(i, cosine)), most_deviations)
                << scene.materials[i].name << " at " << cosine;
        }
    }
}

TEST(ChiSquare, ThePhaseFunction) {
    Samplers samplers({});
    for (const float asymmetry : {-0.6f, 0.0f, 1e-4f, 0.3f, 0.9f})
        EXPECT_LT(samplers.misfit({asymmetry, 0, 0, -2}), most_deviations) << asymmetry;
    EXPECT_GT(samplers.misfit({0.3f, 0, 0, -2}, {0.33f, 0, 0, -2}), most_deviations);
}

TEST(ChiSquare, TellsADensityThatIsSlightlyWrong) {
    Samplers samplers({.materials = {{.metallic = 1, .roughness = 0.5f}, {.metallic = 1, .roughness = 0.52f}}});
    EXPECT_GT(samplers.misfit(viewing(0, 0.7f), viewing(1, 0.7f)), most_deviations);
}

TEST(ChiSquare, TheEnvironment) {
    Scene scene;
    FloatImage map(13, 7);
    std::mt19937 random(4);
    for (vec4& texel : map.pixels) texel = vec4(random() % 3 ? 0 : random() % 100);
    scene.environment = {map, 2, 35};
    EXPECT_LT(Samplers(scene).misfit(lights_from_origin), most_deviations);

    SKIP_WITHOUT_DATA();
    scene.environment = load_environment(data_file("env/noon_grass_1k.hdr").string(), scene.warnings);
    EXPECT_LT(Samplers(scene).misfit(lights_from_origin), most_deviations);
}

TEST(ChiSquare, TrianglesInTheLightTreeBesideDiscsAndAMap) {
    Scene scene = scene_from(R"(
        material.dim = { emission = 1, double_sided = true }
        material.bright.emission = 9
        object = [{ shape = "quad", material = "dim" }, { shape = "box", material = "bright" }])");
    scene.instances.clear();
    std::mt19937 random(5);
    std::normal_distribution<float> normal;
    for (uint32_t i = 0; i < 24; ++i) {
        const vec3 direction = glm::normalize(vec3{normal(random), normal(random), normal(random)});
        const mat4 facing = glm::inverse(glm::lookAt(2.0f * direction, vec3(0), vec3(0, 1, 0)));
        scene.instances.push_back({i % 2, glm::rotate(facing, 1.1f, vec3(1, 0.2f, 0.3f))});
    }
    EXPECT_LT(Samplers(scene).misfit(lights_from_origin, lights_from_origin, 64), most_deviations);

    scene.lights = {
        {.type = LightType::directional, .angular_radius = 0.5f},
        {.type = LightType::directional, .intensity = vec3(5), .direction = {1, 0, 0}, .angular_radius = 0.3f},
        {.intensity = vec3(20), .position = {1, 1, 1}}};
    scene.environment.source = FloatImage(8, 4, vec4(1));
    Samplers samplers(scene);
    EXPECT_LT(samplers.misfit(lights_from_origin, lights_from_origin, 64), most_deviations);
    samplers.guide_by(random_cell(), {0, 0, 1});
    EXPECT_LT(samplers.misfit(lights_from_origin, lights_from_origin, 64), most_deviations) << "with learned clusters";
}

/// Each sample is 1 if its bounce passes the edge of a black roof, which covers half of the sky, and 0 otherwise.
TEST(Sampler, StratifiesNeighbouringPixelsInALiveDenoisedView) {
    const Scene scene = scene_from(R"(
        render = { bounces = 1, sampling = "bsdf" }
        camera = { position = [0, 0.5, 0], up = [0, 0, -1], orthographic_height = 1e-3 }
        environment = { type = "color", color = 1 }
        material = { white = { base_color = 1, specular = 0 }, black = { base_color = 0, specular = 0 } }
        object = [{ shape = "quad", material = "white" },
                  { shape = "quad", size = 2e3, translate = [1e3, 1, 0], material = "black" }])");
    View view = view_of(scene, {128, 128});
    view.trace.guiding = false;
    view.is_live = true;
    Renderer renderer(test_context(), scene, default_strategy(), view.trace, {.all_features = true});
    for (const bool denoises : {false, true}) {
        view.denoises = denoises;
        renderer.set_view(view);
        renderer.submit({.undenoised_share = 1});
        renderer.wait();
        const FloatImage image = renderer.read_radiance();
        std::array<double, 256> blocks{};
        double pixel_variance = 0, block_variance = 0;
        for (int i = 0; i < 128 * 128; ++i) {
            const double error = image.pixels[i].x - 0.5;
            pixel_variance += error * error / (128 * 128);
            blocks[i / 128 / 8 * 16 + i % 128 / 8] += error / 64;
        }
        for (const double error : blocks) block_variance += error * error / 256;
        EXPECT_NEAR(pixel_variance, 0.25, 0.01);
        EXPECT_NEAR(block_variance / (pixel_variance / 64), denoises ? 0 : 1, 0.3) << "independent pixels give 1";
    }
}

TEST(Furnace, NoMaterialGainsEnergyFromAnyDirection) {
    std::mt19937 random(6);
    const auto any = [&] { return std::uniform_real_distribution<float>()(random); };
    const auto factor = [&] { return std::clamp(2 * any() - 0.6f, 0.0f, 1.0f); };
    Scene scene;
    for (int i = 0; i < 200; ++i) {
        scene.materials.push_back({.base_color = vec3(1),
                                   .metallic = factor(),
                                   .roughness = any(),
                                   .ior = 1 + 2 * any(),
                                   .specular = factor(),
                                   .specular_color = vec3(2 * any()),
                                   .transmission = factor(),
                                   .solid = any() < 0.5f,
                                   .clearcoat = factor(),
                                   .clearcoat_roughness = any(),
                                   .sheen_color = vec3(factor()),
                                   .sheen_roughness = any(),
                                   .anisotropy = factor()});
    }
    Samplers samplers(scene);
    for (size_t i = 0; i < scene.materials.size(); ++i) {
        const vec4 probe = viewing(i, (i % 4 ? 1 : -1) * (0.03f + 0.97f * any() * any()), 6 * any());
        double sum = 0, squares = 0;
        constexpr int count = 1 << 15;
        for (const vec4& sample : samplers.draw(probe, count)) {
            sum += sample.w / count;
            squares += sample.w * sample.w / count;
        }
        EXPECT_LT(sum, 1.005 + 4 * std::sqrt(std::abs(squares - sum * sum) / count))
            << "material " << i << " at " << probe.z;
    }
}

}  // namespace
}  // namespace rayscope::test

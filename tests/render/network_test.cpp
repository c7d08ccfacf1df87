#include <glm/gtc/packing.hpp>
#include <random>

#include "fixture.hpp"
#include "render/passes/passes.hpp"
#include "render/post_processor.hpp"

namespace rayscope::test {
namespace {

std::shared_ptr<KernelLibrary> library_for(const Context& context) {
    return std::make_shared<KernelLibrary>(context, read_kernel_sources(), Defines());
}

/// One frame of what training/sample.py wrote.
struct StoredFrame {
    static constexpr ivec2 size{64, 32};
    static constexpr uint32_t samples = 2;

    explicit StoredFrame(size_t index) {
        const std::string file = read_file(project_file("tests/render/network_sample.bin"));
        std::vector<uint64_t> words(file.size() / sizeof(uint64_t));
        std::memcpy(words.data(), file.data(), file.size());
        for (size_t i = 0; i < expected.pixels.size(); ++i) {
            const auto part = [&](size_t k) {
                return glm::unpackHalf4x16(words.at(6 * (index * expected.pixels.size() + i) + k));
            };
            film.mean.pixels[i] = part(0);
            film.features.push_back({part(1), part(2), part(3)});
            flows.push_back(part(4));
            expected.pixels[i] = part(5);
        }
    }

    LayerImage film{FloatImage(size.x, size.y)};
    std::vector<vec4> flows;
    FloatImage expected{size.x, size.y};
};

/// The largest difference in any channel, relative to the expected value plus `floor`.
float largest_error(std::span<const vec4> found, std::span<const vec4> expected, float floor = 0.02f) {
    float largest = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        const vec4 errors = glm::abs(found[i] - expected[i]) / (expected[i] + floor);
        for (int channel = 0; channel < 4; ++channel) {
            if (!(errors[channel] <= largest)) largest = std::isnan(errors[channel]) ? INFINITY : errors[channel];
        }
    }
    return largest;
}

/// Denoises the stored frames one after the other, as a live view does.
void expect_pytorchs_pictures(const Context& context) {
    const std::shared_ptr<KernelLibrary> kernels = library_for(context);
    FrameState frame(context, 0);
    frame.kernels = kernels.get();
    frame.view = {.size = StoredFrame::size, .denoises = true, .denoiser = Denoiser::network, .is_live = true};
    for (size_t index = 0; index < 2; ++index) {
        const StoredFrame stored(index);
        frame.film = {};
        enqueue_passes(frame, {start_network_film()});
        load_film(frame, stored.film);
        frame.film.loaded_samples = StoredFrame::samples;
        frame.queue.write("flows", frame.buffer(buffers::flows), std::as_bytes(std::span(stored.flows)),
                          Queue::Blocks::yes);
        enqueue_passes(frame, {denoise_film()});
        // The kernels round each layer's outputs to half floats.
        EXPECT_LT(largest_error(read_film(frame, Layer::picture).mean.pixels, stored.expected.pixels), 0.02)
            << "in frame " << index;
    }
}

TEST(Network, GivesPyTorchsPictures) {
    expect_pytorchs_pictures(test_context());
}

TEST(Network, GivesPyTorchsPicturesWithoutTensorCores) {
    Device device = test_context().device();
    device.has_tensor_cores = false;
    expect_pytorchs_pictures(Context(device));
}

class DenoisingAFilm : public testing::Test {
protected:
    /// Noisy light on a striped, sloping wall.
    static LayerImage wall(ivec2 size) {
        LayerImage film{FloatImage(size.x, size.y)};
        std::mt19937 random(size.x);
        for (int i = 0; i < size.x * size.y; ++i) {
            const vec3 color(i % size.x % 14 < 7 ? 0.7f : 0.3f);
            const vec3 light = color * std::exponential_distribution<float>()(random);
            film.mean.pixels[i] = {light, 1};
            film.features.push_back({{color, std::sqrt(light.x)}, vec4(0), {0, 0, 1, 0.002f * (i % size.x)}});
        }
        return film;
    }

    PostProcessor denoiser{test_context()};
};

TEST_F(DenoisingAFilm, DoesNotDependOnTheExposure) {
    const LayerImage film = StoredFrame(0).film;
    const FloatImage expected = denoiser.denoise(film, 2);
    for (const float factor : {0x1p-20f, 0x1p20f}) {
        const vec4 exposure(vec3(factor), 1);
        LayerImage scaled = film;
        for (vec4& pixel : scaled.mean.pixels) pixel *= exposure;
        for (gpu::FilmFeatures& features : scaled.features) {
            features.color_root.w *= std::sqrt(factor);
            features.emission_gloss *= exposure;
        }
        FloatImage result = denoiser.denoise(scaled, 2);
        for (vec4& pixel : result.pixels) pixel /= exposure;
        EXPECT_LT(largest_error(result.pixels, expected.pixels), 0.01) << factor;
    }
}

TEST_F(DenoisingAFilm, RemovesTheNoiseAndKeepsTheTextureAndTheMean) {
    const LayerImage film = wall({96, 70});
    const FloatImage result = denoiser.denoise(film, 1);
    EXPECT_NEAR(mean_of(result).x / mean_of(film.mean).x, 1, 0.02);
    double error = 0;
    for (size_t i = 0; i < result.pixels.size(); ++i)
        error += std::abs(result.pixels[i].x / film.features[i].color_root.x - 1);
    // The samples themselves are off by 74% on average.
    EXPECT_LT(error / static_cast<double>(result.pixels.size()), 0.08);
    EXPECT_THAT(result.pixels, testing::Each(testing::Field(&vec4::w, 1)));
}

TEST_F(DenoisingAFilm, ConvergesToThePlainPicture) {
    const LayerImage film = wall({32, 32});
    const auto change = [&](uint32_t samples) {
        return largest_error(denoiser.denoise(film, samples).pixels, film.mean.pixels);
    };
    EXPECT_NEAR(change(1 << 24) / change(1 << 10), 1.0 / 128, 1e-4);
}

TEST_F(DenoisingAFilm, TilesHaveNoSeams) {
    for (const ivec2 size : {ivec2(1100, 20), ivec2(20, 1100)}) {
        const LayerImage film = wall(size);
        EXPECT_TRUE(denoiser.denoise(film, 4, 64).pixels == denoiser.denoise(film, 4).pixels);
    }
}

TEST_F(DenoisingAFilm, TakesAnySize) {
    for (const ivec2 size : {ivec2(1, 1), ivec2(33, 2), ivec2(3, 65)}) {
        const LayerImage film = wall(size);
        for (const uint32_t samples : {1, 4}) {
            const FloatImage result = denoiser.denoise(film, samples);
            ASSERT_EQ(ivec2(result.width, result.height), size);
            EXPECT_NEAR(mean_of(result).x / mean_of(film.mean).x, 1, 0.1);
        }
    }
}

}  // namespace
}  // namespace rayscope::test

// Mip levels, the colour of clear texels, and textures of more than 8 bits.

#include <random>

#include "fixture.hpp"
#include "image/color.hpp"
#include "render/pack/materials.hpp"

namespace rayscope::test {
namespace {

constexpr glm::u8vec4 solid_black(0, 0, 0, 255), clear_white(255, 255, 255, 0);

/// A white diffuse card that exactly fills the view, under a uniform sky of 1, with `color` as its texture.
Scene textured_card(const TextureImage& color, AlphaMode mode = AlphaMode::opaque) {
    Scene scene = scene_from(R"(
        camera = { position = [0, 0, 3], orthographic_height = 1 }
        environment = { type = "color", color = 1 }
        material.card = { base_color = 1, specular = 0 }
        object = { shape = "quad", size = 1, rotate = [90, 0, 0], material = "card" })");
    scene.images = {color};
    Material& material = scene.materials[0];
    material.alpha_mode = mode;
    material.texture(TextureSlot::base_color).emplace();
    material.texture(TextureSlot::opacity) = Texture{.channel = 3};
    return scene;
}

/// Upright stripes, each `width` texels wide.
template <class Pixel>
Image<Pixel> stripes_of(Pixel first, Pixel second, int side, int width = 1) {
    Image<Pixel> image(side, side);
    for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = i % side / width % 2 ? second : first;
    return image;
}

/// The texels of each level of the first material's base colour, as the kernels get them.
template <class Pixel = glm::u8vec4>
std::vector<std::vector<Pixel>> base_color_levels(const Scene& scene) {
    const TexelLayout layout = lay_out_texels(scene, UINT64_MAX);
    const ChainLocation& location = layout.at(chain_for(scene.materials[0], TextureSlot::base_color));
    KernelLibrary library(test_context(), read_kernel_sources(), features_of(scene, false));
    SceneArrays arrays;
    upload_texels(library, scene, layout, arrays);
    std::vector<uint32_t> words(layout.bytes / sizeof(uint32_t));
    Queue queue(test_context());
    queue.read("read back", arrays.texels.device, std::as_writable_bytes(std::span(words)));
    queue.finish();
    std::vector<std::vector<Pixel>> levels;
    for (ivec2 size = location.size; size != ivec2(0); size /= 2) {
        const auto* first = reinterpret_cast<const Pixel*>(&words[words[location.level_list + levels.size()]]);
        levels.emplace_back(first, first + std::max(size.x, 1) * std::max(size.y, 1));
    }
    return levels;
}

template <class Expected>
auto has_only_the_color(Expected color) {
    return testing::Each(testing::Each(testing::ResultOf([](auto texel) { return vec3(texel); }, vec3(color))));
}

TEST(ClearTexels, AddNoColourToAnyLevel) {
    constexpr glm::u8vec4 green(10, 200, 30, 255);
    for (const AlphaMode mode : {AlphaMode::mask, AlphaMode::blend}) {
        for (const auto& [side, width] : {std::pair(16, 1), {64, 16}, {37, 5}}) {
            const Scene scene = textured_card(stripes_of(green, clear_white, side, width), mode);
            EXPECT_THAT(base_color_levels(scene), has_only_the_color(green)) << side;
        }
    }
    // The alpha of the smaller levels rounds to 0 here, and the image is taller than a strip.
    ByteImage speck(2, 1100, clear_white);
    speck.at(1, 1050) = green;
    EXPECT_THAT(base_color_levels(textured_card(speck, AlphaMode::mask)), has_only_the_color(green));
}

TEST(ClearTexels, TakeTheColourOfTheirVisibleNeighbours) {
    ByteImage image(8, 1, clear_white);
    image.at(0, 0) = {255, 0, 0, 255};
    image.at(3, 0) = {0, 255, 0, 255};
    const auto texels = base_color_levels(textured_card(image, AlphaMode::mask))[0];
    for (const int x : {1, 7}) EXPECT_EQ(texels[x], glm::u8vec4(255, 0, 0, 0));
    for (const int x : {2, 4}) EXPECT_EQ(texels[x], glm::u8vec4(0, 255, 0, 0));
}

TEST(ClearTexels, CountByTheirAlphaInABlendAndByTheCutoffInAMask) {
    // White of alpha 0.25 beside solid black is 0.2 of what is seen, which is 124 in sRGB. An even mix is 188.
    Scene scene = textured_card(stripes_of(solid_black, {255, 255, 255, 64}, 2), AlphaMode::blend);
    const auto mean = [&] { return base_color_levels(scene).back()[0].g; };
    EXPECT_EQ(mean(), 124);
    Material& material = scene.materials[0];
    material.alpha_mode = AlphaMode::mask;
    EXPECT_EQ(mean(), 0);
    const TexelLayout layout = lay_out_texels(scene, UINT64_MAX);
    EXPECT_TRUE(layout.suits(scene));
    material.alpha_cutoff = 0.2f;
    EXPECT_EQ(mean(), 188);
    EXPECT_FALSE(layout.suits(scene));
    material.opacity = 0.5f;
    EXPECT_EQ(mean(), 0);
    material.alpha_mode = AlphaMode::opaque;
    EXPECT_EQ(mean(), 188);
}

TEST(ClearTexels, AreFoundInASeparateImageOfAnySize) {
    for (const int side : {8, 32, 64}) {
        Scene scene = textured_card(stripes_of(solid_black, glm::u8vec4(255), 32, 4), AlphaMode::blend);
        scene.images.emplace_back(stripes_of(glm::u8vec4(255), solid_black, side, side / 8));
        Texture& opacity = scene.materials[0].texture(TextureSlot::opacity).emplace(Texture{.image = 1, .channel = 0});
        EXPECT_THAT(base_color_levels(scene), has_only_the_color(0)) << side;
        opacity.uv_set = 1;
        EXPECT_EQ(base_color_levels(scene).back()[0].g, 188) << "other UVs say nothing about the colour's texels";
    }
}

TEST(ClearTexels, DoNotShowFromNearOrFar) {
    for (const AlphaMode mode : {AlphaMode::mask, AlphaMode::blend}) {
        for (const int side : {2, 256}) {
            Scene scene = textured_card(stripes_of(solid_black, clear_white, side), mode);
            EXPECT_THAT(mean_radiance(scene), is_rgb(0.5f, 0.01f)) << side;
            // An opaque material that shares the image still sees the white.
            scene.materials.push_back(scene.materials[0]);
            scene.materials[0].alpha_mode = AlphaMode::opaque;
            scene.instances.push_back(scene.instances[0]);
            scene.instances[1].transform[3].x = 5;
            scene.instances[1].mesh = 1;
            scene.meshes.push_back({.parts = {{0, 1}}});
            scene.settings.trace.layer = Layer::albedo;
            EXPECT_THAT(mean_radiance(scene, 16), is_rgb(0.5f, 0.01f)) << side;
        }
    }
}

template <class Pixel>
void expect_means_in_linear_light(double tolerance) {
    Image<Pixel> image(37, 6);
    std::mt19937 random(2);
    for (Pixel& pixel : image.pixels) {
        pixel = quantized<Pixel>(vec4{random() % 1001, random() % 50, 700, random() % 1001} / 1000.0f);
    }
    const auto linear = [](Pixel pixel, int channel) {
        const float value = pixel[channel] / full_scale<Pixel>;
        return channel == 3 || std::is_same_v<Pixel, vec4> ? value : srgb_to_linear(value);
    };
    const auto levels = base_color_levels<Pixel>(textured_card(image));
    ASSERT_EQ(levels.size(), 6);
    EXPECT_TRUE(levels[0] == image.pixels);
    ivec2 from = image.size();
    for (size_t level = 1; level < levels.size(); ++level) {
        const ivec2 to = glm::max(from / 2, 1);
        std::vector<glm::dvec4> sums(levels[level].size(), glm::dvec4(0));
        std::vector<int> counts(sums.size());
        for (int i = 0; i < from.x * from.y; ++i) {
            const ivec2 target = glm::min(ivec2(i % from.x, i / from.x) / 2, to - 1);
            for (int c = 0; c < 4; ++c) sums[target.y * to.x + target.x][c] += linear(levels[level - 1][i], c);
            ++counts[target.y * to.x + target.x];
        }
        for (size_t i = 0; i < sums.size(); ++i) {
            for (int c = 0; c < 4; ++c) EXPECT_NEAR(linear(levels[level][i], c), sums[i][c] / counts[i], tolerance);
            EXPECT_NEAR(levels[level][i].b, image.pixels[0].b, 1e-6) << "an even colour stays as it is";
        }
        from = to;
    }
}

TEST(MipLevels, AreMeansInLinearLightInEveryFormat) {
    expect_means_in_linear_light<glm::u8vec4>(0.005);
    expect_means_in_linear_light<glm::u16vec4>(2e-4);
    expect_means_in_linear_light<vec4>(1e-6);
}

TEST(MipLevels, AreNeitherStoredNorReadIfTheSamplerAsksForNone) {
    Scene scene = textured_card(stripes_of(solid_black, glm::u8vec4(255), 256));
    Texture& texture = *scene.materials[0].texture(TextureSlot::base_color);
    texture.nearest = true;
    const auto is_pure = [](vec4 pixel) { return pixel.g < 1e-3f || pixel.g > 0.999f; };
    EXPECT_TRUE(std::ranges::none_of(render(scene, {8, 8}, 1).pixels, is_pure));
    texture.mipmaps = false;
    EXPECT_TRUE(std::ranges::all_of(render(scene, {8, 8}, 1).pixels, is_pure));
    EXPECT_THAT(mean_radiance(scene), is_rgb(0.5f, 0.02f));
    EXPECT_EQ(lay_out_texels(scene, UINT64_MAX).bytes, 4 * (9 + 256 * 256));
}

TEST(MipLevels, AnOpacityWithoutClearTexelsNeedsNoChainOfItsOwn) {
    Scene scene = textured_card(ByteImage(4, 4, solid_black), AlphaMode::blend);
    scene.materials.push_back(scene.materials[0]);
    scene.materials[1].alpha_mode = AlphaMode::opaque;
    EXPECT_EQ(lay_out_texels(scene, UINT64_MAX).chains.size(), 1);
}

TEST(WideTextures, KeepSixteenBits) {
    // The three codes round to 0 in 8 bits. The sRGB curve is a straight line there.
    const vec3 linear = vec3(10, 50, 100) / (65535 * 12.92f);
    for (const int side : {2, 256}) {
        const Scene scene = textured_card(stripes_of<glm::u16vec4>({0, 0, 0, 65535}, {20, 100, 200, 65535}, side));
        EXPECT_THAT(mean_radiance(scene, 64), is_rgb(linear, 1e-6f)) << side;
    }
}

TEST(WideTextures, FloatsAreLinearAndMayExceedOne) {
    Scene scene = textured_card(stripes_of<vec4>({0, 1e-6f, 1000, 1}, {0.5f, 3e-6f, 3000, 1}, 256));
    Material& material = scene.materials[0];
    EXPECT_THAT(mean_radiance(scene, 1) / vec3(0.25f, 2e-6f, 1), is_rgb(1, 1e-4f)) << "an albedo stops at 1";
    material.unlit = true;
    EXPECT_THAT(mean_radiance(scene, 1) / vec3(0.25f, 2e-6f, 2000), is_rgb(1, 1e-4f));

    material = {.base_color = vec3(0), .emission = vec3(2), .specular = 0};
    material.texture(TextureSlot::emission).emplace();
    scene.images[0] = FloatImage(2, 2, {0.1f, 7, 1e5f, 1});
    EXPECT_THAT(mean_radiance(scene, 1) / vec3(0.2f, 14, 2e5f), is_rgb(1, 1e-5f));
}

TEST(WideTextures, FloatColoursAreConvertedAndTheirPremultiplicationIsUndone) {
    const mat3 swap_red_and_green(0, 1, 0, 1, 0, 0, 0, 0, 1);
    const TextureImage image(stripes_of<vec4>({0.25f, 0.125f, 0, 0.5f}, vec4(0), 4), swap_red_and_green);
    EXPECT_THAT(base_color_levels<vec4>(textured_card(image, AlphaMode::blend)),
                has_only_the_color(vec3(0.25f, 0.5f, 0)));
    EXPECT_EQ(base_color_levels<vec4>(textured_card(image))[0][0], vec4(0.125f, 0.25f, 0, 0.5f));
}

TEST(WideTextures, AreScaledDownLikeAnyOther) {
    Scene scene = textured_card(stripes_of<vec4>({0, 0, 0, 1}, vec4(0), 64), AlphaMode::blend);
    scene.materials[0].texture(TextureSlot::base_color)->mipmaps = false;
    RenderOptions options = shared_kernels;
    options.texture_bytes = 5000;
    EXPECT_EQ(lay_out_texels(scene, 5000).chains.begin()->second.size, ivec2(16));
    EXPECT_THAT(mean_radiance(scene, 256, options), is_rgb(0.5f, 0.01f));
}

}  // namespace
}  // namespace rayscope::test

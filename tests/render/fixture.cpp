#include "fixture.hpp"

#include "import/load.hpp"

namespace rayscope::test {

Scene scene_from(const std::string& toml) {
    const TemporaryFolder folder;
    return load_scene(folder.write("scene.toml", "version = 1\n" + toml));
}

View view_of(const Scene& scene, ivec2 size) {
    return {.camera = scene.cameras.at(0), .size = size, .trace = scene.settings.trace};
}

FloatImage render(const Scene& scene, ivec2 size, int samples, const RenderOptions& options) {
    Renderer renderer(test_context(), scene, strategy_for(test_context().device()), scene.settings.trace, options);
    EXPECT_EQ(render_still(renderer, view_of(scene, size), samples).dropped_samples, 0);
    return renderer.read_radiance();
}

vec4 mean_of(const FloatImage& image) {
    glm::dvec4 sum(0);
    for (const vec4& pixel : image.pixels) sum += pixel;
    return sum / static_cast<double>(image.pixels.size());
}

double agreeing_share(const FloatImage& a, const FloatImage& b, float tolerance) {
    if (a.width != b.width || a.height != b.height) return 0;
    double agreeing = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) {
        const vec4 p = a.pixels[i], q = b.pixels[i];
        agreeing += p.a == q.a && max_component(glm::abs(p - q)) <= tolerance * max_component(glm::abs(p));
    }
    return agreeing / static_cast<double>(a.pixels.size());
}

}  // namespace rayscope::test

#include <numeric>

#include "fixture.hpp"
#include "scene/animation.hpp"

namespace rayscope::test {
namespace {

Scene posed_sample(const std::string& name, float seconds, const LoadOptions& options = {}) {
    Scene scene = load_scene(data_file("gltf") / name / "glTF-Binary" / (name + ".glb"), options);
    pose(scene, seconds);
    return scene;
}

TEST(AnimatedSamples, InterpolationTestPlaysItsNineAnimationsTogether) {
    SKIP_WITHOUT_DATA();
    // A quarter of the way to the second key, where a cubic with flat tangents has come 5/32 of the way.
    const Scene scene = posed_sample("InterpolationTest", 10 / 24.0f / 4);
    const auto transform = [&](size_t i) { return scene.instances.at(i).transform; };
    EXPECT_THAT(movers_of(scene).instances, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
    EXPECT_NEAR(duration_of(scene), 41 / 24.0f, 1e-5);
    EXPECT_EQ(name_of_instance(scene, 8), "Cube.009");
    EXPECT_NEAR(transform(6)[3].y, 6.66523, 1e-4);
    EXPECT_NEAR(transform(7)[3].y, glm::mix(6.64012, 10.0, 5 / 32.0), 1e-4);
    EXPECT_NEAR(transform(8)[3].y, glm::mix(6.62101, 10.0, 0.25), 1e-4);
    EXPECT_NEAR(transform(3)[0].y, 0, 1e-5);
    EXPECT_NEAR(transform(5)[0].y, std::sin(-pi / 16), 1e-5);
    EXPECT_NEAR(transform(1)[0].x, 1 - 0.5 / 6, 1e-5) << "its first key is at 1/24 s";
    EXPECT_THAT(movers_of(posed_sample("InterpolationTest", 0, {.animation = "Linear Scale"})).instances,
                ElementsAre(1));
}

TEST(AnimatedSamples, BoxAnimatedRisesAndTurnsOver) {
    SKIP_WITHOUT_DATA();
    const Scene scene = posed_sample("BoxAnimated", 1.875f);
    EXPECT_THAT(scene.warnings, IsEmpty());
    EXPECT_THAT(movers_of(scene).instances, ElementsAre(1));
    EXPECT_THAT(vec3(scene.instances[1].transform[3]), is_near(vec3(0, 2.52, 0)));
    EXPECT_THAT(glm::abs(vec3(scene.instances[1].transform[1])), is_near(vec3(0, 0, 1)));
}

TEST(AnimatedSamples, SkinsAndMorphsFollowTheSpecification) {
    SKIP_WITHOUT_DATA();
    // From the specification's formulas, evaluated in double precision by a separate program.
    const struct {
        const char* name;
        float seconds, duration;
        vec3 min, max, mean;
    } answers[] = {
        {"CesiumMan",
         0.7f,
         2.00000f,
         {-0.23420f, -0.00522f, -0.47813f},
         {0.19626f, 1.47483f, 0.44699f},
         {-0.01168f, 1.05124f, 0.02569f}},
        {"AnimatedMorphCube",
         2.25f,
         4.20000f,
         {-1.00000f, -1.00000f, -1.00000f},
         {1.00000f, 1.00000f, -0.13839f},
         {-0.00000f, -0.00000f, -0.76746f}},
    };
    for (const auto& [name, seconds, duration, min, max, mean] : answers) {
        const Scene scene = posed_sample(name, seconds);
        EXPECT_THAT(movers_of(scene), testing::FieldsAre(IsEmpty(), ElementsAre(0))) << name;
        EXPECT_NEAR(duration_of(scene), duration, 1e-4) << name;
        EXPECT_THAT(scene, spans(min, max, 1e-4f)) << name;
        const std::vector<vec3>& positions = scene.geometries[0].positions;
        const vec3 centre =
            std::reduce(positions.begin(), positions.end(), vec3(0)) / static_cast<float>(positions.size());
        EXPECT_THAT(transform_point(scene.instances[0].transform, centre), is_near(mean, 1e-4f)) << name;
    }
}

}  // namespace
}  // namespace rayscope::test

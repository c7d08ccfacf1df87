#include <gtest/gtest.h>

#include "scene/scene.hpp"
#include "scene/transforms.hpp"

namespace rayscope::test {
namespace {

/// A scene of one mesh, which starts as a unit square made of 200 triangles.
class Framing : public testing::Test {
protected:
    Framing() {
        for (int x = 0; x < 10; ++x) {
            for (int y = 0; y < 10; ++y) add_rectangle(vec3(x, y, 0) / 10.0f, vec2(0.1f));
        }
    }

    void add_rectangle(vec3 corner, vec2 size) {
        Geometry& geometry = scene.geometries[0];
        const uint32_t first = geometry.positions.size();
        for (const vec2 step : {vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 1)}) {
            geometry.positions.push_back(corner + vec3(step * size, 0));
        }
        geometry.triangles.push_back(first + uvec3(0, 1, 2));
        geometry.triangles.push_back(first + uvec3(0, 2, 3));
    }

    void expect_frame(const Box& expected) const {
        const Box frame = framing_bounds(scene);
        EXPECT_EQ(frame.min, expected.min);
        EXPECT_EQ(frame.max, expected.max);
    }

    Scene scene{.geometries = {{}}, .meshes = {{.parts = {{}}}}, .instances = {{}}, .materials = {{}}};
};

TEST_F(Framing, SpecksInTheSameMeshAreLeftOutOnEverySide) {
    const Box model = bounds_of(scene);
    for (const vec3 place : {vec3(2000, 0, 0), vec3(-30, 0, 0), vec3(0, 0, 500), vec3(1e6, -1e6, 1e6)}) {
        add_rectangle(place, vec2(0.01f));
        expect_frame(model);
    }
}

TEST_F(Framing, ASpeckMayHaveMoreTrianglesThanTheModelAtAnyScale) {
    for (const float scale : {1e-6f, 1.0f, 1e6f}) {
        scene.instances = {{0, compose(vec3(0), mat3(1), vec3(scale))}};
        const Box model = bounds_of(scene);
        scene.instances.resize(4, {0, compose(vec3(0, 300 * scale, 0), mat3(1), vec3(0.01f * scale))});
        expect_frame(model);
    }
}

TEST_F(Framing, ASpeckDoesNotMatterAmongVeryManyInstances) {
    for (int i = 1; i < 25'000; ++i)
        scene.instances.push_back({0, compose(vec3(i % 50, 0, i % 499), mat3(1), vec3(1))});
    const Box crowd = bounds_of(scene);
    scene.instances.push_back({0, compose(vec3(1e6f), mat3(1), vec3(1))});
    expect_frame(crowd);
}

TEST_F(Framing, ALongThinPartIsKept) {
    for (int i = 1; i < 100; ++i) add_rectangle(vec3(0, i, 0), {1e-5f, 1});
    expect_frame(bounds_of(scene));
}

TEST_F(Framing, SmallPartsAreKeptIfTheyAreNearOrCanBeSeen) {
    add_rectangle({-2, 0, 0}, vec2(0.001f));
    add_rectangle({12, 0, 0}, vec2(0.1f));
    const Box model = bounds_of(scene);
    expect_frame(model);
    add_rectangle({0, 5000, 0}, vec2(0.01f));
    expect_frame(model);
}

TEST_F(Framing, EqualPartsAreKeptHoweverFarApartTheyAre) {
    add_rectangle({5000, 0, 0}, vec2(1));
    expect_frame(bounds_of(scene));
}

TEST_F(Framing, ASceneWithoutAreaKeepsItsBounds) {
    scene.geometries[0] = {};
    EXPECT_TRUE(framing_bounds(scene).empty());
    add_rectangle(vec3(0), {3, 0});
    expect_frame({vec3(0), {3, 0, 0}});
}

}  // namespace
}  // namespace rayscope::test

#include "scene/camera_path.hpp"

#include <gtest/gtest.h>

namespace rayscope::test {
namespace {

CameraKey key_at(float time, float x) {
    return {time, {.position = {x, 0, 1}}};
}

TEST(CameraPath, TwoKeysGiveConstantVelocityAndTheEndsHold) {
    const CameraPath path = {{1, {.position = {0, 0, 4}, .fov = 20}},
                             {5, {.position = {8, 0, 4}, .target = {0, 4, 0}, .fov = 60}}};
    for (const float seconds : {1.0f, 2.0f, 3.5f, 5.0f}) {
        const Camera camera = camera_at(path, seconds);
        EXPECT_EQ(camera.position, vec3(2 * (seconds - 1), 0, 4));
        EXPECT_EQ(camera.target, vec3(0, seconds - 1, 0));
        EXPECT_FLOAT_EQ(camera.fov, 10 + 10 * seconds);
    }
    EXPECT_EQ(camera_at(path, -3), path[0].camera);
    EXPECT_EQ(camera_at(path, 9), path[1].camera);
    EXPECT_EQ(camera_at({}, 1), Camera());
}

TEST(CameraPath, EvenKeysOnAParabolaGiveTheParabola) {
    const CameraPath path = {key_at(0, 0), key_at(1, 1), key_at(2, 4), key_at(3, 9)};
    for (const float seconds : {1.0f, 1.25f, 1.5f, 2.0f}) {
        EXPECT_FLOAT_EQ(camera_at(path, seconds).position.x, seconds * seconds);
    }
}

TEST(CameraPath, ARepeatedKeyIsAPause) {
    EXPECT_EQ(camera_at({key_at(0, 0), key_at(1, 3), key_at(2, 3), key_at(3, 9)}, 1.3f).position.x, 3);
}

TEST(CameraPath, AnOvershootStaysInRange) {
    EXPECT_EQ(camera_at({key_at(0, 0), key_at(1e-6f, 9e11f), key_at(1, 9.9e11f), key_at(1.001f, 0)}, 0.5f).position.x,
              1e12f);
}

TEST(CameraPath, PassingThroughTheTargetKeepsADirection) {
    const Camera camera = camera_at({{0, {.position = {0, 0, 1}}}, {2, {.position = {0, 0, -1}}}}, 1);
    EXPECT_EQ(axes_of(camera).forward, vec3(0, 0, -1));
}

}  // namespace
}  // namespace rayscope::test

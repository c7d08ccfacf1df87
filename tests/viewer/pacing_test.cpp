#include "viewer/pacing.hpp"

#include <gtest/gtest.h>

namespace rayscope::viewer {
namespace {

TEST(Pacing, ShrinksThePictureToTheTargetAndNeverEnlargesIt) {
    Pacing pacing(1);
    pacing.record({1000, 500}, 1, 120);
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 30), ivec2(500, 250));
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 33), ivec2(500, 250));
    EXPECT_EQ(pacing.size_for({1000, 500}, 4, 30), ivec2(250, 125));
    EXPECT_EQ(pacing.size_for({1000, 500}, 1, 500), ivec2(1000, 500));
}

}  // namespace
}  // namespace rayscope::viewer

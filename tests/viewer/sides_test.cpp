#include "viewer/sides.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace rayscope::viewer {
namespace {

TEST(SideChoices, SeparatesPresentFromTheRenderersAxes) {
    SideChoices choices;
    EXPECT_TRUE(choices.is_empty());
    choices.add("present=copy");
    EXPECT_FALSE(choices.is_empty());
    choices.add("camera=local");
    EXPECT_EQ(choices.present, Present::copy);
    EXPECT_EQ(describe(choices.strategy), "camera=local");
}

TEST(SideChoices, ListsWhatThereIsAfterAMistake) {
    const auto is_refused_with = [](const char* words) {
        return testing::ThrowsMessage<UsageError>(testing::HasSubstr(words));
    };
    EXPECT_THAT([] { SideChoices().add("present=fast"); }, is_refused_with("external-memory, gl-sharing or copy"));
    EXPECT_THAT([] { SideChoices().add("presents=copy"); }, is_refused_with("kernels or present"));
}

}  // namespace
}  // namespace rayscope::viewer

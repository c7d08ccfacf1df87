#include "core/files.hpp"
#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {

TEST(Fuzzing, EverySeedLoadsToAValidScene) {
    for (const std::string_view target : fuzz::target_names) {
        int count = 0;
        for (const auto& seed : std::filesystem::directory_iterator(project_file("tests/fuzz/seeds") / target)) {
            EXPECT_EQ(fuzz::run_target(target, read_file(seed)), "") << seed.path();
            ++count;
        }
        EXPECT_GT(count, 0) << target;
    }
}

}  // namespace
}  // namespace rayscope::test

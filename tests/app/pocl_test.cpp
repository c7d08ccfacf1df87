// The program on PoCL, with a cache that is cold, damaged or full, or with too little memory.

#include <algorithm>

#include "core/files.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

class Pocl : public Pictures {
protected:
    /// This layer needs the fewest kernels.
    const std::string render = "render card.toml --device portable --aov albedo -o a.pfm";
    const std::string own_caches = "XDG_CACHE_HOME=\"$PWD/cache\" POCL_CACHE_DIR=\"$PWD/cache/pocl\" ";

    void SetUp() override {
        const nlohmann::json devices = json_of("devices")["devices"];
        const auto is_pocl = [](const nlohmann::json& one) { return one["platform"] == "Portable Computing Language"; };
        if (std::none_of(devices.begin(), devices.end(), is_pocl)) GTEST_SKIP() << "needs PoCL";
    }

    /// Changes each file below `cache` whose name ends like this, and returns their number.
    int damage(const std::string& cache, const std::string& ending, void (*change)(std::string&)) const {
        std::vector<std::filesystem::path> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / cache)) {
            if (entry.is_regular_file() && entry.file_size() > 0 && entry.path().string().ends_with(ending)) {
                files.push_back(entry);
            }
        }
        for (const std::filesystem::path& file : files) {
            std::string bytes = read_file(file);
            change(bytes);
            write_file(file, bytes);
        }
        return static_cast<int>(files.size());
    }
};

// These share one test, because filling a cache takes seconds.
TEST_F(Pocl, AColdCacheCountsAsBuildingAndADamagedOneIsMended) {
    const nlohmann::json cold = json_of(render, own_caches);
    EXPECT_GT(cold["load_seconds"], 0);
    EXPECT_GT(cold["seconds"], 0);
    EXPECT_GT(cold["build_seconds"], cold["seconds"]);
    const std::string picture = read_file(folder / "a.pfm");

    // This leaves the headers and the lengths as they were, so only a checksum can tell.
    const auto overwrite_middle = [](std::string& bytes) {
        std::fill_n(&bytes[bytes.size() / 8], bytes.size() / 2, 'x');
    };
    ASSERT_GT(damage("cache/pocl", "", overwrite_middle), 0);
    remove(folder / "a.pfm");
    json_of(render, own_caches);
    EXPECT_TRUE(read_file(folder / "a.pfm") == picture);
}

TEST_F(Pocl, AFullCacheIsNamed) {
    const Outcome outcome = run(render, own_caches + "prlimit --fsize=4096");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("PoCL cannot write to its cache .*cache/pocl: "));
}

TEST_F(Pocl, TooLittleMemoryIsNamed) {
    json_of(render);
    // The first limit is too low for the driver to load, and the last only for the film, which takes 1,526 MiB.
    for (const int mib : {200, 500, 1500}) {
        const Outcome outcome = run(render + " --size 10000x10000", fmt::format("prlimit --as={}", int64_t{mib} << 20));
        EXPECT_EQ(outcome.status, 1) << outcome.err;
        EXPECT_THAT(outcome.err, HasSubstr(fmt::format("memory is limited to {} MiB", mib)));
    }
    EXPECT_THAT(run(render, "prlimit --data=104857600"), testing::FieldsAre(1, "", HasSubstr("100 MiB (ulimit -d)")));
}

TEST_F(Pocl, TooLittleMemoryForAThreadOnEachCoreIsNamed) {
    // PoCL has renamed this variable. The stacks of that many threads take 3,200 MiB.
    const std::string many_cores = "POCL_MAX_PTHREAD_COUNT=400 POCL_CPU_MAX_CU_COUNT=400 ";
    EXPECT_THAT(run(render, many_cores + "prlimit --as=1572864000 --stack=8388608"),
                testing::FieldsAre(1, "", HasSubstr("out of memory; this process's memory is limited to 1500 MiB")));
}

}  // namespace
}  // namespace rayscope::test

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <set>

#include "core/files.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// The program on a driver that tests/layer disguises.
class Faults : public Pictures {
protected:
    static constexpr const char* render = "render card.toml -o a.pfm ";

    Outcome run_disguised(const std::string& arguments, const std::string& disguise) const {
        return run(arguments, with_layer + disguise);
    }

    std::map<std::string, int> calls_of(const std::string& arguments, const std::string& disguise = "") const {
        const Outcome outcome = run_disguised(arguments, "LAYER_COUNTS=counts.txt " + disguise);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        std::map<std::string, int> calls;
        std::istringstream lines(read_file(folder / "counts.txt"));
        for (std::string name; lines >> name;) lines >> calls[name];
        return calls;
    }

    /// Renders over an older picture. A failure must be one line, and leave that picture alone.
    Outcome render_failing(const std::string& calls, int status, int from, const std::string& environment = "") const {
        folder.write("a.pfm", "older");
        Outcome outcome =
            run_disguised(render, fmt::format("LAYER_FAIL='{} {} {}' {}", calls, status, from, environment));
        if (outcome.status == 0) return outcome;
        EXPECT_EQ(outcome.status, 1) << outcome.err;
        EXPECT_THAT(outcome.err, testing::StartsWith("rayscope: error: "));
        EXPECT_EQ(read_file(folder / "a.pfm"), "older");
        return outcome;
    }

    /// rayscope's cache is `name`. The driver's own stays warm, which saves the tests time.
    static std::string own_cache(const std::string& name) {
        return fmt::format("POCL_CACHE_DIR='{}/pocl/kcache' XDG_CACHE_HOME=\"$PWD/{}\"",
                           cache_folder().value().parent_path().string(), name);
    }

    std::string sound_picture() const {
        EXPECT_EQ(run(render).status, 0);
        return read_file(folder / "a.pfm");
    }
};

TEST_F(Faults, EachFunctionFailsInTurn) {
    const std::string picture = sound_picture();
    const std::map<std::string, int> calls = calls_of(render);
    ASSERT_GT(calls.size(), 20);
    for (const auto& [function, count] : calls) {
        // A driver only counts in these, and fails them only for an invalid object.
        if (function.starts_with("clRetain")) continue;
        for (const int from : std::set{1, (count + 1) / 2, count}) {
            SCOPED_TRACE(fmt::format("{} from call {}", function, from));
            const Outcome outcome = render_failing(function, CL_OUT_OF_HOST_MEMORY, from);
            if (outcome.status == 0) {
                EXPECT_TRUE(read_file(folder / "a.pfm") == picture) << "a failure went unnoticed";
            } else {
                EXPECT_THAT(outcome.err, ContainsRegex("^[^\n]*(cannot .*out of memory|no OpenCL device)[^\n]*\n$"));
            }
        }
    }
}

TEST_F(Faults, ADeviceThatStopsAnsweringIsLeftOut) {
    // These calls ask for the numbers that describe the device.
    for (int from = 12; from <= 20; ++from) {
        const std::string disguise = fmt::format("LAYER_FAIL='clGetDeviceInfo {} {}'", CL_OUT_OF_HOST_MEMORY, from);
        const Outcome outcome = run_disguised("devices", disguise);
        EXPECT_THAT(outcome.out + outcome.err, HasSubstr("it does not answer")) << "from call " << from;
    }
}

TEST_F(Faults, ADeviceThatIsLostOrFullSaysSo) {
    sound_picture();
    const int launches = calls_of(render).at("clEnqueueNDRangeKernel");
    EXPECT_THAT(render_failing("cl@(Enqueue*|Wait*|Finish|Flush)", CL_OUT_OF_RESOURCES, launches).err,
                HasSubstr("was lost"));
    EXPECT_THAT(render_failing("clEnqueueNDRangeKernel", CL_MEM_OBJECT_ALLOCATION_FAILURE, launches).err,
                HasSubstr("the device is out of memory"));
    EXPECT_THAT(render_failing("clWaitForEvents", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, 1).err,
                HasSubstr("was lost"));
}

TEST_F(Faults, ALostDeviceLosesNoSavedWork) {
    const std::string whole = "render corner.toml --spp 512 ";
    const std::string saving = whole + "--checkpoint work --checkpoint-interval 0 -o a.exr";
    const int reads_a_film = calls_of(whole + "-o whole.exr").at("clEnqueueReadBufferRect");
    const std::string loss =
        fmt::format("LAYER_FAIL='clEnqueueReadBufferRect {} {}'", CL_OUT_OF_RESOURCES, reads_a_film + 1);
    EXPECT_THAT(run_disguised(saving, loss).err, HasSubstr("was lost"));
    EXPECT_FALSE(exists(folder / "a.exr"));
    EXPECT_GT(json_of(saving)["resumed_samples"], 0);
    EXPECT_LT(difference("whole.exr", "a.exr"), rounding);
}

TEST_F(Faults, AFailedBuildNamesItsKernels) {
    EXPECT_THAT(render_failing("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, 1).err,
                ContainsRegex("cannot build the kernels of entry/.*\\.cl for "));
    EXPECT_THAT(render_failing("clCreateProgramWithSource", CL_OUT_OF_HOST_MEMORY, 1, own_cache("empty")).err,
                ContainsRegex("cannot build the kernels of entry/.*out of memory"));
}

TEST_F(Faults, AFailedQueryAboutANewProgramLeavesTheCacheSound) {
    const std::string picture = sound_picture();
    const std::pair<const char*, int> queries[] = {
        {"clGetProgramInfo", 1}, {"clGetKernelInfo", 1}, {"clGetKernelArgInfo", 2}};
    for (const auto& [function, from] : queries) {
        EXPECT_THAT(render_failing(function, CL_OUT_OF_HOST_MEMORY, from, own_cache("cache")).err,
                    ContainsRegex("cannot ask for .*out of memory"))
            << function;
    }
    ASSERT_EQ(run(render, own_cache("cache")).status, 0);
    EXPECT_TRUE(read_file(folder / "a.pfm") == picture);
}

TEST_F(Faults, ASceneTooLargeSaysWhatItNeedsAndWhatThereIs) {
    folder.write("ball.toml", "version = 1\nobject = { shape = 'sphere', detail = 256 }");
    const Outcome outcome = run_disguised("render ball.toml -o a.png --size 8x8", "LAYER_MEMORY=6");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex("the scene would take [0-9]+ MiB .* has 6 MiB"));
}

TEST_F(Faults, ManySamplesAtOnceMakeManyShortLaunches) {
    // A GPU that drives a display is reset after a launch of two seconds.
    constexpr int paths = 64 * 64 * 4096, most_paths_a_launch = 1 << 21;
    const std::string bench = "bench card.toml --bounces 0 --size 64x64 --frames 1 --warmup 0 --overhead no --spp ";
    EXPECT_GE(
        calls_of(bench + "4096").at("clEnqueueNDRangeKernel") - calls_of(bench + "1").at("clEnqueueNDRangeKernel"),
        2 * (paths / most_paths_a_launch - 1));
}

TEST_F(Faults, OpenCl12IsEnough) {
    const std::map<std::string, int> calls = calls_of(render, "LAYER_VERSION=1.2");
    EXPECT_FALSE(calls.contains("clCreateCommandQueueWithProperties"));
    const std::string program = read_file(RAYSCOPE_PROGRAM);
    for (const char* symbols : {"OPENCL_2.", "OPENCL_3."}) {
        EXPECT_EQ(program.find(symbols), program.npos) << "an older loader would not start the program";
    }
}

TEST_F(Faults, OtherVendorsGpusRenderThePicture) {
    const std::string command = "render corner.toml --spp 4 --set kernels=specialised --json - -o ";
    ASSERT_EQ(run(command + "real.exr").status, 0);
    for (const std::string gpu : {"rx580", "mesa", "intel"}) {
        const Outcome outcome = run_disguised(command + gpu + ".exr", "LAYER_GPU=" + gpu);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(nlohmann::json::parse(outcome.out)["strategy"]["warps"], "vote") << gpu;
        EXPECT_LT(difference("real.exr", gpu + ".exr"), 1e-3) << gpu;
    }
}

TEST_F(Faults, DevicesSaysWhyOneCannotBeUsed) {
    const std::pair<std::string, const char*> cases[] = {
        {"LAYER_VERSION=1.1", "OpenCL C 1.1, and the kernels need 1.2: install a newer driver"},
        {"LAYER_FAIL='clGetDeviceIDs -1 1'", "has no device"},
        {"LAYER_FAIL='clGetDeviceInfo -5 1'", "does not answer"},
        {"OCL_ICD_VENDORS=" + folder.write("vendors/gone.icd", "libgone.so\n").parent_path().string(),
         "gone.icd does not load (libgone.so"}};
    for (const auto& [disguise, cause] : cases) {
        const Outcome outcome = run_disguised("devices", disguise);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr(cause), HasSubstr("install pocl-opencl-icd")));
    }
}

TEST_F(Faults, APlatformWithNoDevicesIsSkipped) {
    const std::string disguise = "LAYER_EMPTY_PLATFORM=Hollow";
    EXPECT_EQ(run_disguised(render, disguise).status, 0);
    EXPECT_THAT(run_disguised("devices", disguise).out, ContainsRegex("^0: .*\"Hollow\" has no device"));
}

TEST_F(Faults, PoclKeepsItsDeviceWithoutACacheThatItCanWrite) {
    create_directory(folder / "tmp");
    EXPECT_EQ(json_of("devices", "XDG_CACHE_HOME=card.toml/cache TMPDIR=tmp")["devices"].size(),
              json_of("devices")["devices"].size());
    EXPECT_TRUE(is_empty(folder / "tmp"));
}

TEST_F(Faults, TwoProcessesShareACacheAndSurviveItsDamage) {
    const std::string picture = sound_picture();
    const auto start = [&](const std::string& name) {
        return Process({"sh", "-c", fmt::format("{} exec \"$0\" render card.toml -o {}.pfm", own_cache("cache"), name),
                        RAYSCOPE_PROGRAM},
                       folder / (name + ".log"));
    };
    Process one = start("one"), other = start("other");
    ASSERT_EQ(one.exit_status(), 0) << one.output();
    ASSERT_EQ(other.exit_status(), 0) << other.output();
    EXPECT_TRUE(read_file(folder / "one.pfm") == picture && read_file(folder / "other.pfm") == picture);
    EXPECT_FALSE(calls_of(render, own_cache("cache")).contains("clCreateProgramWithSource"));

    for (const auto& entry : std::filesystem::directory_iterator(folder / "cache/rayscope")) {
        std::string bytes = read_file(entry);
        bytes[bytes.size() / 2] ^= 1;
        write_file(entry, bytes);
    }
    // Permissions do not stop root, but nobody can write below a file.
    for (const char* cache : {"cache", "card.toml/cache"}) {
        EXPECT_TRUE(calls_of(render, own_cache(cache)).contains("clCreateProgramWithSource")) << cache;
        EXPECT_TRUE(read_file(folder / "a.pfm") == picture) << cache;
    }
}

}  // namespace
}  // namespace rayscope::test

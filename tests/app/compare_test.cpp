// `rayscope compare`. tests/compare has the tests of the file's reader.

#include "core/files.hpp"
#include "fixture.hpp"

namespace rayscope::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Compare : public Program {
protected:
    Compare() {
        folder.write("scale.cl", R"(#include "types.h"
            __kernel void scale(__global const float* x, __global float* y, const float by) {
                y[get_global_id(0)] = by * x[get_global_id(0)];
            }
            __kernel void add(__global const float* x, __global float* y) { y[get_global_id(0)] += x[get_global_id(0)]; }
            __kernel void mixed(__global const float* x, __global float* y, const Mixed m, __local float* shared) {
                shared[get_local_id(0)] = x[get_global_id(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
                y[get_global_id(0)] = (m.tag + m.v.z + m.list[2] + (m.big & 1)) * shared[get_local_id(0)];
            })");
        folder.write("types.h", "typedef struct { char tag; float3 v; short list[3]; ulong big; } Mixed;");
    }

    /// Writes an experiment whose first variant doubles x. The second, whose name is on line 11, has `keys`.
    std::string experiment(const std::string& keys, const std::string& output = "") const {
        folder.write("e.toml", fmt::format(R"(version = 1
            global = [256]
            source = "scale.cl"
            kernel = "scale"
            arguments = ["x", "y", {{ float = 2 }}]
            buffer.x = {{ type = "float", count = 256, fill = "index" }}
            buffer.y = {{ type = "float", count = 256, output = true {} }}
            [[variant]]
            name = "plain"
            [[variant]]
            name = "other"
            {})",
                                           output, keys));
        return "compare e.toml --blocks 30 --frames 1 ";
    }

    void expect_fault(const std::string& keys, const std::string& cause) const {
        const Outcome outcome = run(experiment(keys));
        EXPECT_EQ(outcome.status, 1) << keys;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("e.toml:11: the variant \"other\": "), HasSubstr(cause)));
    }

    static constexpr const char* mixed = R"(kernel = "mixed"
        local = [32]
        arguments = ["x", "y", { struct = [{ char = -3 }, { float3 = [9, 9, 8] }, { short = [9, 9, -4] }, { ulong = 9007199254740993 }] }, { local = 128 }])";
};

TEST_F(Compare, GivesRatiosAndRatesThatAgreeWithItsTimes) {
    const json variants = json_of(experiment("sweep = { L = [16, 64] }\nlocal = ['L']\nitems = 10"))["variants"];
    ASSERT_EQ(variants.size(), 3);
    EXPECT_FALSE(variants[0].contains("ratio"));
    EXPECT_EQ(variants[2]["name"], "other L=64");
    const double ms = variants[2]["ms"], ratio = variants[2]["ratio"];
    EXPECT_NEAR(ms / variants[0]["ms"].get<double>(), ratio, 1e-9);
    EXPECT_THAT(ratio, AllOf(testing::Ge(variants[2]["interval"][0]), testing::Le(variants[2]["interval"][1])));
    EXPECT_NEAR(variants[2]["bytes_per_s"].get<double>() * ms / 1000, 2 * 256 * sizeof(float), 1e-6);
    EXPECT_NEAR(variants[2]["items_per_s"].get<double>() * ms / 1000, 10, 1e-6);
}

TEST_F(Compare, PassesAStructAndLocalMemory) {
    EXPECT_EQ(run(experiment(mixed)).status, 0) << "-3 + 8 - 4 + 1 is 2";
}

TEST_F(Compare, StartsEachVariantFromTheFirstContents) {
    const json stages =
        json_of(experiment("kernel = 'add'\narguments = ['x', 'y']\nlaunch = [{}, {}]"))["variants"][1]["stages"];
    EXPECT_EQ(stages.back()["name"], "kernel 2");
}

TEST_F(Compare, TimesOnlyTheTransfersThatAVariantNames) {
    const json stages = json_of(experiment("upload = ['x']\ndownload = ['y']\npinned = true"))["variants"][1]["stages"];
    ASSERT_EQ(stages.size(), 3);
    for (const json& stage : stages) {
        EXPECT_EQ(stage["a_ms"].is_null(), stage["name"] != "kernel") << stage;
        EXPECT_GT(stage["b_ms"], 0);
    }
}

TEST_F(Compare, NamesTheFirstOutputThatDiffers) {
    const std::string keys = "arguments = ['x', 'y', { float = 2.0625 }]";
    expect_fault(keys, "\"plain\" in 255 of 256 numbers, with a tolerance of 0; y[1] is 2.0625 instead of 2");
    expect_fault("arguments = ['x', 'y', { float = nan }]", "y[0] is nan instead of 0");
    expect_fault("global = [128]\noffset = [128]", "in 127 of 256 numbers");
    EXPECT_EQ(run(experiment(keys, ", tolerance = 0.03")).status, 1);
    EXPECT_EQ(run(experiment(keys, ", tolerance = 0.032")).status, 0);
    EXPECT_THAT(run(experiment(keys + "\ncheck = false")).out, HasSubstr("\"other\" was not checked"));
}

TEST_F(Compare, FindsAWritePastTheEnd) {
    expect_fault("global = [320]", "writes past the end of the buffer y, which has 256 elements");
}

TEST_F(Compare, NamesAVariantThatCrashesACpuDevice) {
    if (json_of(experiment(""))["device"]["type"] != "cpu") GTEST_SKIP() << "a GPU's driver reports the fault itself";
    const Outcome outcome = run(experiment("offset = [1e12]"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("e.toml:11: the variant \"other\" crashed"));
}

TEST_F(Compare, AllowsIntegersAnAbsoluteTolerance) {
    const auto status_for = [&](int other) {
        folder.write("n.toml", fmt::format(R"(version = 1
            global = [1]
            code = "__kernel void k(__global uchar* y) {{ *y = N; }}"
            kernel = "k"
            arguments = ["y"]
            buffer.y = {{ type = "uchar", count = 1, output = true, tolerance = 1 }}
            variant = {{ name = "v", sweep = {{ N = [40, {}] }} }})",
                                           other));
        return run("compare n.toml --blocks 30 --frames 1").status;
    };
    EXPECT_EQ(status_for(41), 0);
    EXPECT_EQ(status_for(38), 1);
}

TEST_F(Compare, IncludesFilesAsACompilerDoes) {
    folder.write("inc/a.h", "#pragma once\n  # include \"b.h\"\n#include <a.h>\nfloat factor(void) { return B; }");
    folder.write("inc/b.h", "#define B (1 / HALF)");
    folder.write("main.cl", R"(#ifdef NEVER
        #include "missing.h"
        #include "a.h"
        #endif
        #include "a.h"
        #include "inc/a.h"
        __kernel void scale(__global float* x, __global float* y, float by) { y[get_global_id(0)] = factor() * x[get_global_id(0)]; })");
    const std::string keys = "source = 'main.cl'\noptions = '-I inc'\nsweep = { HALF = [0.5] }";
    EXPECT_EQ(json_of(experiment(keys))["variants"][1]["name"], "other HALF=0.5");
    folder.write("inc/b.h", "#include \"gone.h\"");
    EXPECT_THAT(run(experiment(keys)).err, testing::ContainsRegex("inc/b.h:1:.*cannot find the file \"gone.h\""));
}

TEST_F(Compare, NamesAWrongArgument) {
    expect_fault("arguments = ['x', 'y']", "scale(float* x, float* y, float by) takes 3 arguments, but it is given 2");
    expect_fault("arguments = ['x', 'y', { int = 2 }]",
                 "argument 3 of the kernel scale is `float by`, but it is given a value of the type int");
    expect_fault("arguments = ['x', 'y', 'x']", "`float by`, but it is given the buffer x");
    expect_fault("arguments = [{ local = 4 }, 'y', { float = 2 }]", "`float* x`, but it is given local memory");
    expect_fault("arguments = ['n', 'y', { float = 2 }]\n[buffer.n]\ntype = 'int'\ncount = 256", "the buffer n of int");
    expect_fault("kernel = 'mixed'\narguments = ['x', 'y', { struct = [{ int = 1 }] }, { local = 4 }]",
                 "which has 48 bytes, but it is given 4");
    expect_fault(std::string(mixed).replace(std::string(mixed).find("128"), 3, "1e11"), "bytes of local memory, but");
    expect_fault("kernel = 'scal'", "scale.cl has no kernel called scal");
    expect_fault("global = [1048576]\nlocal = [1048576]", "not of 1048576");
}

TEST_F(Compare, PointsAtTheLineThatDoesNotCompile) {
    folder.write("bad.cl", "// one\n// two\nthree");
    expect_fault("source = 'bad.cl'", "bad.cl:3:");
    expect_fault("code = '''\n// thirteen\nfourteen\n'''", "e.toml:14:");
    expect_fault("options = '--no-such-option'", "cannot build the kernels of scale.cl");
}

TEST_F(Compare, FindsAVariantThatDoesFarMoreWorkAndARegression) {
    json baseline = json_of(experiment("") + "--plant 1000");
    EXPECT_EQ(baseline["variants"][1]["verdict"], "slower");
    baseline["variants"][0]["frame_ms"]["median"] = 1e9;
    baseline["variants"][1]["frame_ms"]["median"] = 1e-9;
    folder.write("old.json", baseline.dump());
    const Outcome outcome = run(experiment("") + "--baseline old.json --timeline trace.json --json now.json");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(json::parse(read_file(folder / "now.json"))["variants"][0]["baseline"]["verdict"], "faster");
    EXPECT_THAT(read_file(folder / "trace.json"), HasSubstr("\"kernel\""));
    expect_refusal("bench card.toml --baseline old.json", 1, "not a baseline");
    expect_refusal(experiment("") + "--csv scale.cl", 2, "one would replace the other");
}

TEST_F(Compare, KeepsAnOddNameAsText) {
    json_of(experiment("sweep = { '<b>{}' = [1] }") + "--html a.html");
    EXPECT_THAT(read_file(folder / "a.html"), AllOf(HasSubstr("other &#60;b&#62;{}=1"), Not(HasSubstr("<b>"))));
}

TEST_F(Compare, RunsTheExamples) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(project_file("examples/compare"))) {
        const Outcome outcome = run(fmt::format("compare '{}' --blocks 30 --frames 1", entry.path().string()));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.err, Not(HasSubstr("rayscope: warning")));
        ++count;
    }
    EXPECT_EQ(count, 5);
}

}  // namespace
}  // namespace rayscope::test

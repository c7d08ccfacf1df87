// bench, ab, tune and probe.

#include <sstream>

#include "core/files.hpp"
#include "fixture.hpp"
#include "image/io.hpp"

namespace rayscope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json named(const json& list, std::string_view name) {
    const auto found = std::ranges::find_if(list, [&](const json& item) { return item["name"] == name; });
    return found == list.end() ? json() : *found;
}

TEST_F(Program, CountsTheSameCallsAsALayerDoes) {
    // The layer also sees the start and the end, which are the same however many frames there are.
    std::map<std::string, int64_t> ours, layers;
    const std::string command = "bench card.toml --set pipeline=wavefront --warmup 2 --overhead no --frames ";
    json_of(command + "1");
    for (const auto& [frames, sign] : {std::pair("10", -1), std::pair("35", 1)}) {
        const json result = json_of(command + frames, with_layer + "LAYER_COUNTS=counts.txt");
        for (const json& function : result["api"]) ours[function["name"]] += sign * function["calls"].get<int64_t>();
        std::istringstream lines(read_file(folder / "counts.txt"));
        std::string name;
        for (int64_t count = 0; lines >> name >> count;) layers[name] += sign * count;
    }
    std::erase_if(layers, [](const auto& entry) { return entry.second == 0; });
    EXPECT_EQ(ours, layers);
    EXPECT_EQ(layers["clEnqueueWriteBuffer"], 25);
}

TEST_F(Program, StagesAddUpToTheFrame) {
    // So much work that the gaps between launches are a small part of a frame, on a GPU too.
    const json result =
        json_of("bench " + project_file("scenes/cornell.toml").string() +
                " --set kernels=general --guiding off --size 2048x1024 --frames 9 --warmup 2 --overhead no");
    EXPECT_THAT(result["stage_share"].get<double>(), testing::AllOf(testing::Gt(0.75), testing::Le(1.05)));
}

TEST_F(Program, ShowsTheTimesOfABrokenClockAsUnavailable) {
    std::string command = "bench card.toml --size 640x480 --overhead no";
    const json sound = json_of(command);
    // The clocks are compared only over a run of some length.
    constexpr double run_ms = 1000;
    command += fmt::format(" --frames {:.0f}", 20 + run_ms / sound["frame_ms"]["median"].get<double>());
    for (const char* clock : {"LAYER_CLOCK=0", "LAYER_CLOCK=0.1", "LAYER_CLOCK=40"}) {
        const json result = json_of(command, with_layer + clock);
        EXPECT_EQ(named(result["stages"], "tone map").at("median_ms"), nullptr) << clock;
        EXPECT_GT(result["frame_ms"]["median"], 0);
    }
}

TEST_F(Program, KeepsAnOddNameAsText) {
    const std::string name = "<b>,\"=1+1.toml";
    copy_file(folder / "card.toml", folder / name);
    for (const std::string command : {"bench", "ab --views 0"}) {
        EXPECT_EQ(json_of(fmt::format("{} '{}' --csv a.csv --html a.html", command, name))["scene"], name);
        EXPECT_THAT(read_file(folder / "a.csv"), HasSubstr("\n\"<b>,\"\"=1+1.toml\",\""));
        EXPECT_THAT(read_file(folder / "a.html"),
                    testing::AllOf(HasSubstr("&#60;b&#62;,&#34;=1+1"), HasSubstr("<svg"), Not(HasSubstr("<b>"))));
    }
}

TEST_F(Program, WritesDecimalPointsInAGermanLocale) {
    ASSERT_EQ(std::system(fmt::format("localedef -i de_DE -f UTF-8 '{}'", (folder / "de_DE.UTF-8").string()).c_str()),
              0);
    const json result = json_of("bench card.toml --fov 45.5 --csv a.csv", "LOCPATH=. LC_ALL=de_DE.UTF-8");
    EXPECT_EQ(result["camera"]["fov"], 45.5);
    EXPECT_THAT(read_file(folder / "a.csv"), testing::ContainsRegex("\"frame\",[0-9]+\\.[0-9]{3},"));
}

TEST_F(Program, FollowsACameraPath) {
    folder.write("path.toml", read_file(folder / "card.toml") + R"(
        path = [{ time = 0, position = [0, 0, 1], fov = 90 }, { time = 1, position = [50, 0, 1], target = [50, 0, 0], fov = 90 }])");
    // Only the first of the ten frames sees the card, from which 64 rays bounce.
    EXPECT_EQ(json_of("bench path.toml --frames 10")["rays_per_frame"], 128 + 6);
    EXPECT_EQ(json_of("bench path.toml --frames 10 --focus 2")["rays_per_frame"], 128 + 6);
    EXPECT_EQ(json_of("bench path.toml --frames 10 --still")["rays_per_frame"], 128 + 64);
}

TEST_F(Program, ExitsWith3OnARegressionAgainstABaseline) {
    json baseline = json_of("bench card.toml --frames 50");
    const double median = baseline["frame_ms"]["median"];
    baseline["frame_ms"]["median"] = 1e6 * median;
    folder.write("slow.json", baseline.dump());
    EXPECT_EQ(json_of("bench card.toml --frames 50 --baseline slow.json")["baseline"]["verdict"], "faster");

    baseline["frame_ms"]["median"] = 1e-6 * median;
    baseline["device"]["name"] = "abacus";
    folder.write("fast.json", baseline.dump());
    const Outcome outcome = run("bench card.toml --frames 50 --spp 2 --baseline fast.json");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.out, HasSubstr("a regression"));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("device/name was \"abacus\""), HasSubstr("spp was 1 and is 2")));

    folder.write("info.json", json_of("info card.toml").dump());
    expect_refusal("bench card.toml --baseline info.json", 1, "info.json: not a baseline");
    expect_refusal("bench card.toml --baseline card.toml", 1, "card.toml: not a baseline");
}

TEST_F(Program, WritesATimeline) {
    json_of("bench card.toml --frames 5 --warmup 1 --timeline trace.json");
    const json trace = json::parse(read_file(folder / "trace.json"));
    std::vector<double> writes, uploads;
    for (const json& event : trace["traceEvents"]) {
        if (event["name"] == "clEnqueueWriteBuffer") writes.push_back(event["ts"]);
        if (event["name"] == "camera upload") uploads.push_back(event["ts"]);
    }
    ASSERT_EQ(uploads.size(), 7) << "with the frame of one pixel that a new renderer starts with";
    EXPECT_GT(uploads.back(), writes.at(writes.size() - 3)) << "the device's commands are on the host's clock";
    EXPECT_NE(named(trace["traceEvents"], "clCreateContext"), nullptr);
}

TEST_F(Program, SweepsTheValidCombinations) {
    const json sweep = json_of("bench card.toml --sweep camera,upload")["sweep"];
    ASSERT_EQ(sweep.size(), 4 * 2 - 1);
    EXPECT_TRUE(std::ranges::is_sorted(sweep, {}, [](const json& row) { return row["ratio"].get<double>(); }));
}

TEST_F(Program, ComparesEachViewAndKnowsTheSameCode) {
    const json result = json_of("ab card.toml --a camera=constant --b camera=value");
    EXPECT_EQ(result["same_code"], false);
    EXPECT_EQ(result["views"].size(), 2);
    EXPECT_EQ(result["b"]["strategy"]["camera"], "value");
    EXPECT_LE(result["interval"][0], result["ratio"]);
    EXPECT_NE(named(result["stages"], "tone map")["verdict"], nullptr);

    folder.write("copy/entry/film.cl", read_file(project_file("kernels/entry/film.cl")));
    for (const std::string side : {"camera=constant", "region=mask", "copy"}) {
        EXPECT_THAT(run("ab card.toml --views 0 --b " + side).err, HasSubstr("the same code")) << side;
    }
}

TEST_F(Program, FindsASideThatDoesFarMoreWork) {
    EXPECT_EQ(json_of("ab card.toml --views 0 --size 64x64 --plant 1000")["verdict"], "slower");
}

TEST_F(Program, RefusesSidesWhoseImagesDiffer) {
    std::string text = read_file(project_file("kernels/entry/film.cl"));
    text.replace(text.find("sum += "), 7, "sum += 0.99f * ");
    folder.write("darker/entry/film.cl", text);
    expect_refusal("ab card.toml --b darker", 1, "images of A and B differ");
}

TEST_F(Program, ReportsTheErrorsOfSidesThatMayDiffer) {
    const std::string command = "ab card.toml --views 0 --frames 1 --b bounces=0 ";
    expect_refusal(command, 2, "needs --allow-different");
    const json result =
        json_of(command + "--allow-different --tonemap none --exposure 0 --difference d.png --html a.html");
    const ByteImage difference = read_byte_image(folder / "d.png");
    EXPECT_EQ(difference.at(8, 4).r, 255) << "without bounces, the card is black";
    EXPECT_EQ(difference.at(0, 4).r, 0) << "the sky is the same";
    EXPECT_LT(result["a_error"], 5);
    EXPECT_GT(result["b_error"], 50);
    EXPECT_THAT(read_file(folder / "a.html"), HasSubstr("base64,iVBORw0KGgo"));
}

TEST_F(Program, NamesWhatTuningHadNoTimeFor) {
    // Reserving the time for the final test leaves none.
    const json result = json_of("tune card.toml --budget 1 --size 512x512 --region 0,0,512,512 --spp 64");
    EXPECT_THAT(result["trials"], testing::IsEmpty());
    EXPECT_THAT(result["untried_choices"][0].get<std::string>(), testing::StartsWith("pipeline="));
    EXPECT_EQ(result["untried_choices"].size(), result["untried"]);
}

TEST_F(Program, UsesATunedProfileUnlessToldOtherwise) {
    const json tuned = json_of("tune card.toml --budget 1000000");
    EXPECT_GE(tuned["trials"].size(), 3);
    const std::filesystem::path file = tuned["profile"];
    json profile = json::parse(read_file(file));
    EXPECT_EQ(profile["version"], 1);
    profile["strategy"] = {{"upload", "blocking"}};
    write_file(file, profile.dump());
    std::string nothing_to_try = "tune card.toml";
    for (const auto& [axis, value] : tuned["strategy"].items())
        nothing_to_try += fmt::format(" --set {}={}", axis, value.get<std::string>());
    EXPECT_EQ(json_of(nothing_to_try)["profile"], nullptr);

    const auto upload = [&](const std::string& options) {
        return json_of("bench card.toml " + options)["strategy"]["upload"];
    };
    EXPECT_THAT(run("render card.toml -o a.png").err, HasSubstr("using the tuned upload=blocking"));
    EXPECT_EQ(upload(""), "blocking");
    for (const char* option : {"--untuned", "--set upload=async", "--set camera=value"})
        EXPECT_EQ(upload(option), "async") << option;

    write_file(file, "{\"version\": 1, \"stra");
    const Outcome damaged = run("bench card.toml");
    EXPECT_EQ(damaged.status, 0);
    EXPECT_THAT(damaged.err, HasSubstr("the tuned profile is ignored"));
}

TEST_F(Program, ProbesTheRuntime) {
    const json probes = json_of("probe --ms 0")["probes"];
    for (const char* name : {"release a context", "create a program, cold", "release a queue's context",
                             "kernel each frame", "blocking"}) {
        EXPECT_GT(named(probes, name)["median_ms"], 0) << name;
    }
    const json filter = named(probes, "3296 at offset 400");
    EXPECT_NEAR(filter["rate"].get<double>() * filter["median_ms"].get<double>(), 3296 * 3296 / 1e3, 1e-6);
}

}  // namespace
}  // namespace rayscope::test

#include "fixture.hpp"

#include "core/files.hpp"
#include "support/process.hpp"

namespace rayscope::test {

Program::Program() {
    folder.write("card.toml", R"(version = 1
        render = { size = [16, 8], samples = 2, tone_map = "none" }
        camera = [{ name = "front", position = [0, 0, 1], fov = 90 }, { name = "away", position = [0, 0, 1], target = [0, 0, 2] }]
        environment = { type = "color", color = 1 }
        material.orange = { base_color = [1, 0.216, 0], specular = 0 }
        object = { shape = "quad", size = 2, rotate = [90, 0, 0], material = "orange" })");
}

Outcome Program::run(const std::string& arguments, const std::string& environment) const {
    const std::string command =
        fmt::format("exec env -u DISPLAY -u WAYLAND_DISPLAY XDG_CONFIG_HOME=\"$PWD/config\" {} \"$0\" {} >out.log",
                    environment, arguments);
    Process process({"sh", "-c", command, RAYSCOPE_PROGRAM}, folder / "err.log");
    const int status = process.exit_status().value_or(-1);
    return {status, read_file(folder / "out.log"), process.output()};
}

nlohmann::json Program::json_of(const std::string& arguments, const std::string& environment) const {
    const Outcome outcome = run(arguments + " --json -", environment);
    if (outcome.status != 0) throw Error("rayscope {}: {}", arguments, outcome.err);
    return nlohmann::json::parse(outcome.out);
}

void Program::expect_refusal(const std::string& arguments, int status, const std::string& cause) const {
    SCOPED_TRACE("rayscope " + arguments);
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
}

}  // namespace rayscope::test

// No output takes the place of another file of its command.

#include "core/files.hpp"
#include "pictures_fixture.hpp"

namespace rayscope::test {
namespace {

using Claims = Pictures;

TEST_F(Claims, AnOutputReplacesNoInputAndNoOtherOutput) {
    json_of("render card.toml -o sky.pfm");
    create_symlink("card.toml", folder / "link");
    const std::string scene = read_file(folder / "card.toml"), sky = read_file(folder / "sky.pfm");
    const std::pair<const char*, const char*> cases[] = {
        {"render card.toml -o a.png --json ./a.png", "both the file of --json and the output"},
        {"render card.toml -o a.png --checkpoint c --json c", "both the file of --json and the checkpoint"},
        {"render card.toml -o a.png --checkpoint link", "both the checkpoint and a file of the scene"},
        {"render card.toml -o sky.pfm --env sky.pfm", "both the environment and the output"},
        {"info slide.gltf --json slide.bin", "a file of the scene"},
        {"bench card.toml --timeline card.toml", "both the timeline and a file of the scene"},
        {"ab card.toml --csv a --html a", "both the file of --csv and the file of --html"},
        {"trace card.toml --rays r.npy --hits r.npy", "both the rays and the hits"}};
    for (const auto& [command, cause] : cases) expect_refusal(command, 2, cause);
    EXPECT_TRUE(read_file(folder / "card.toml") == scene && read_file(folder / "sky.pfm") == sky);
    EXPECT_EQ(run("bench card.toml --json /dev/null --csv /dev/null").status, 0);
}

TEST_F(Claims, MergeLosesNoPartToAForgottenName) {
    for (int i = 0; i < 3; ++i)
        json_of(fmt::format("render corner.toml --first-sample {} --spp 4 -o p{}.exr", 4 * i, i));
    expect_refusal("merge -o p?.exr", 2, "p0.exr is another part, with the samples 0-3");
    expect_refusal("merge --json p?.exr -o a.exr", 2, "p0.exr is a render");
    for (int again = 0; again < 2; ++again) EXPECT_EQ(json_of("merge p?.exr -o a.exr")["spp"], 12);
    EXPECT_EQ(json_of("merge p?.exr -o p0.exr")["spp"], 12) << "a part may grow in its place";
}

}  // namespace
}  // namespace rayscope::test

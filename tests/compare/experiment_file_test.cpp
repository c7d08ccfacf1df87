#include "compare/experiment_file.hpp"

#include <cstring>

#include "import/npy.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {

using namespace compare;
using testing::ElementsAre;

template <class T>
std::vector<T> values_in(const auto& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

class ExperimentFiles : public testing::Test {
protected:
    /// `keys` start on line 5.
    ExperimentFile read(const std::string& keys,
                        const std::string& variants = "[{ name = 'a' }, { name = 'b' }]") const {
        return read_experiment_file(folder.write(
            "e.toml", "version = 1\nglobal = [64]\ncode = 'N'\nkernel = 'k'\n" + keys + "\nvariant = " + variants));
    }

    std::vector<std::byte> contents_of(const std::string& keys) const {
        return read("buffer.x = { " + keys + " }").arrays[0].contents();
    }

    std::string bytes_of(const std::string& argument) const {
        return read("arguments = [" + argument + "]").variants[0].launches[0].arguments[0].value;
    }

    TemporaryFolder folder;
};

TEST_F(ExperimentFiles, LayOutAStructAsOpenClDoes) {
    struct Inner {
        cl_char a;
        cl_short2 b;
    };
    struct Outer {
        cl_uchar tag;
        cl_float3 v;
        Inner inner;
        cl_int list[3];
        cl_ulong big;
    };
    const std::string bytes = bytes_of(
        "{ struct = [{ uchar = 200 }, { float3 = 0.5 }, { struct = [{ char = -1 }, { short2 = [2, 3] }] }, "
        "{ int = [4, 5, 6] }, { ulong = 9007199254740993 }] }");
    ASSERT_EQ(bytes.size(), sizeof(Outer));
    const Outer outer = values_in<Outer>(bytes)[0];
    EXPECT_EQ(outer.tag, 200);
    EXPECT_THAT(outer.v.s, ElementsAre(0.5, 0.5, 0.5, 0));
    EXPECT_THAT(outer.inner.b.s, ElementsAre(2, 3));
    EXPECT_THAT(outer.list, ElementsAre(4, 5, 6));
    EXPECT_EQ(outer.big, 9007199254740993);
    EXPECT_THAT(values_in<uint16_t>(bytes_of("{ half = -2 }")), ElementsAre(0xC000));
}

TEST_F(ExperimentFiles, FillBuffers) {
    EXPECT_THAT(values_in<int>(contents_of("type = 'int', count = 3")), ElementsAre(0, 0, 0));
    EXPECT_THAT(values_in<float>(contents_of("type = 'float', count = 3, fill = [1, 2]")), ElementsAre(1, 2, 1));
    EXPECT_THAT(values_in<short>(contents_of("type = 'short3', count = 2, fill = 'index'")),
                ElementsAre(0, 1, 2, 0, 3, 4, 5, 0));
    const auto dice = values_in<int>(contents_of("type = 'int', count = 6000, fill = 'random', range = [1, 6]"));
    for (int side = 1; side <= 6; ++side) EXPECT_NEAR(std::ranges::count(dice, side), 1000, 120);
    const std::string random = "type = 'float', count = 9, fill = 'random'";
    EXPECT_EQ(contents_of(random), contents_of(random));
}

TEST_F(ExperimentFiles, ConvertANumPyFile) {
    const float numbers[] = {1, 2, -3, 4};
    write_npy(folder / "x.npy", std::as_bytes(std::span(numbers)), 2);
    EXPECT_THAT(values_in<int64_t>(contents_of("type = 'long2', file = 'x.npy'")), ElementsAre(1, 2, -3, 4));
    EXPECT_THAT([&] { contents_of("type = 'uint', file = 'x.npy'"); }, fails_with("e.toml:5", "x.npy: it has -3"));
    EXPECT_THAT([&] { contents_of("type = 'int', count = 5, file = 'x.npy'"); },
                fails_with("4 numbers, and x needs 5"));
}

TEST_F(ExperimentFiles, SweepEveryCombination) {
    const auto variants = read("arguments = [{ int = 'n * 2' }]",
                               "{ name = 'v', sweep = { N = [2, 4], n = [5, 6, 7] }, global = ['64 / N'] }")
                              .variants;
    ASSERT_EQ(variants.size(), 6);
    EXPECT_EQ(variants[4].name, "v N=4 n=6");
    const Launch& launch = variants[4].launches[0];
    EXPECT_EQ(launch.range.items[0], 16);
    EXPECT_THAT(values_in<int>(launch.arguments[0].value), ElementsAre(12));
    EXPECT_THAT(launch.source.text, testing::StartsWith("#define N 4\n#line"));
    EXPECT_EQ(variants[4].items, 32) << "as many as the first variant has";

    const auto floats =
        read("arguments = [{ float = 'N * 4 + 1' }]", "{ name = 'v', sweep = { N = [2.0, 0.1] } }").variants;
    EXPECT_THAT(floats[0].launches[0].source.text, testing::StartsWith("#define N 2.0f\n"));
    EXPECT_THAT(values_in<float>(floats[0].launches[0].arguments[0].value), ElementsAre(9));
    EXPECT_EQ(floats[1].name, "v N=0.1");
}

TEST_F(ExperimentFiles, NameTheLineOfAMistake) {
    const std::pair<const char*, const char*> cases[] = {
        {"locl = [8]", "did you mean \"local\""},
        {"local = [48]", "does not divide the global size of 64"},
        {"offset = [1, 1]", "as many numbers as global"},
        {"local = ['L']", "neither a number nor a name"},
        {"local = ['8 / 0']", "must be a whole number"},
        {"source = 'a.cl'", "cannot be combined"},
        {"arguments = ['x']", "no buffer or image has that name"},
        {"arguments = [2.0]", "as in { float = 2 }"},
        {"arguments = [{ uint = -1 }]", "the type uint cannot hold"},
        {"arguments = [{ float4 = [1, 2] }]", "has 2 numbers, and needs 4"},
        {"arguments = [{ real = 1 }]", "is not a type"},
        {"buffer.x = { type = 'float5', count = 1 }", "must be a type of OpenCL C"},
        {"buffer.x = { type = 'char', count = 200, fill = 'index' }", "counts higher"},
        {"buffer.x = { type = 'float', count = 1, tolerance = 1 }", "needs output = true"},
        {"image.x = { type = 'float3', size = [1, 1] }", "1, 2 or 4 channels"},
        {"sweep = { A = [1, 2, 3, 4, 5, 6, 7], B = [1, 2, 3, 4, 5, 6, 7], C = [1, 2, 3, 4, 5, 6] }", "more than 256"},
        {"sweep = { N = [\"1\\n2\"] }", "must be one line"}};
    for (const auto& one : cases) EXPECT_THAT([&] { read(one.first); }, fails_with("e.toml:", one.second));
    EXPECT_THAT([&] { read("local = [48]"); }, fails_with("e.toml:5: local"));
    EXPECT_THAT([&] { read("", "{ name = 'a' }"); }, fails_with("at least twice"));
    EXPECT_THAT([&] { read("", "[{ name = 'a' }, { name = 'a' }]"); }, fails_with("as an earlier variant's is"));
    EXPECT_THAT([&] { read_experiment_file(folder.write("new.toml", "version = 2")); }, fails_with("a newer rayscope"));
}

}  // namespace
}  // namespace rayscope::test

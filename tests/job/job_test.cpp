#include "job/job.hpp"

#include <gmock/gmock.h>

#include "job/start_up.hpp"

namespace rayscope::test {
namespace {

TEST(StartUp, OnlyASmallWholeJobGivesUpSpeedForAQuickStart) {
    const Scene scene{
        .geometries = {{.triangles = std::vector<uvec3>(1'000'000)}}, .meshes = {{"", {{0, 0}}}}, .instances = {{0}}};
    const Device gpu{.is_gpu = true, .global_memory = uint64_t{8} << 30, .max_allocation = uint64_t{2} << 30};
    const auto choices = [&](const RenderJob& job, const Device& device) {
        return describe(differences({}, suited_to(job, scene, device, {})));
    };
    const RenderJob small{.view = {.size = {512, 512}}, .samples = 32};
    const auto changed = [&](auto change) {
        RenderJob job = small;
        change(job);
        return choices(job, gpu);
    };
    EXPECT_EQ(choices(small, gpu), "builder=device kernels=general");
    EXPECT_EQ(
        choices(small, {.is_cpu = true, .global_memory = gpu.global_memory, .max_allocation = gpu.max_allocation}),
        "kernels=general");
    EXPECT_EQ(choices(small, {.is_gpu = true, .global_memory = 1 << 28, .max_allocation = 1 << 26}), "kernels=general");
    EXPECT_EQ(changed([](RenderJob& job) { job.samples = 512; }), "builder=device");
    EXPECT_EQ(changed([](RenderJob& job) { job.samples = 4096; }), "");
    EXPECT_EQ(changed([](RenderJob& job) { job.samples = 4096, job.view.region = {{0, 0}, {8, 8}}; }), "");
    EXPECT_EQ(changed([](RenderJob& job) { job.samples = 4096, job.time_limit = 1; }),
              "builder=device kernels=general");
    EXPECT_EQ(changed([](RenderJob& job) { job.purpose = Purpose::part; }), "");
    EXPECT_EQ(changed([](RenderJob& job) { job.checkpoint.file = "a"; }), "");
    EXPECT_EQ(changed([](RenderJob& job) { job.frames.resize(1); }), "");
    EXPECT_EQ(changed([](RenderJob& job) { job.fixed_choices = {parse_choice("builder=host")}; }), "kernels=general");
}

TEST(SampleSets, JoinWhereTheyTouchAndSplitAroundHoles) {
    SampleSet samples(10, 5);
    for (const SampleSet& more : {SampleSet(20, 1), SampleSet(0, 4), SampleSet(4, 2), SampleSet(11, 2)})
        samples.add(more);
    EXPECT_EQ(samples.text(), "0-5,10-14,20");
    EXPECT_EQ(SampleSet(3, 20).without(samples).text(), "6-9,15-19,21-22");
    EXPECT_EQ(samples.shared_with({5, 7}).text(), "5,10-11");
    EXPECT_EQ(samples.take(8).text(), "0-5,10-11");
    EXPECT_EQ(samples.take(99).text(), "12-14,20");
    EXPECT_TRUE(samples.empty());
}

TEST(SampleSets, AreSplitSoThatAllFinishSoonest) {
    using testing::ElementsAre;
    const auto shares = [](uint32_t count, const std::vector<double>& speeds) {
        std::vector<std::string> texts;
        for (const SampleSet& share : split_by_speed({0, count}, speeds)) texts.push_back(share.text());
        return texts;
    };
    EXPECT_THAT(shares(100, {1, 0, 3}), ElementsAre("0-24", "", "25-99"));
    EXPECT_THAT(shares(3, {1, 1}), ElementsAre("0-1", "2"));
    EXPECT_THAT(shares(64, {1, 100}), ElementsAre("", "0-63")) << "the slow one would hold the other up";
}

TEST(MissingWork, RendersLayersTogetherWhereverTheyLackTheSameSamples) {
    const std::set layers{Layer::picture, Layer::albedo, Layer::depth};
    LayerSnapshots done{{Layer::picture, {SampleSet(0, 4)}}, {Layer::albedo, {SampleSet(0, 8)}}};
    const auto next = [&](size_t max_layers) {
        const MissingWork work = find_missing_work(layers, done, {0, 16}, max_layers);
        for (const Layer layer : work.layers) done[layer].samples.add(work.samples);
        return std::pair(work.layers, work.samples.text());
    };
    using testing::Pair;
    EXPECT_THAT(next(3), Pair(layers, "8-15"));
    EXPECT_THAT(next(3), Pair(std::set{Layer::picture, Layer::depth}, "4-7"));
    EXPECT_THAT(next(3), Pair(std::set{Layer::depth}, "0-3"));
    EXPECT_EQ(next(3).second, "");

    done.clear();
    EXPECT_THAT(next(2), Pair(std::set{Layer::picture, Layer::albedo}, "0-15")) << "if only two fit the device";
    EXPECT_THAT(next(2), Pair(std::set{Layer::depth}, "0-15"));
}

}  // namespace
}  // namespace rayscope::test

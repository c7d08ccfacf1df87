#include <random>

#include "measure/experiment.hpp"
#include "measure/statistics.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {

TEST(Statistics, StudentsTIsThatOfTheTables) {
    EXPECT_NEAR(student_t(0.95, 1), 12.706, 2e-3);
    EXPECT_NEAR(student_t(0.95, 6), 2.447, 1e-3);
    EXPECT_NEAR(student_t(0.95, 29), 2.045, 1e-3);
    EXPECT_NEAR(student_t(0.999, 29), 3.659, 1e-3);
    EXPECT_NEAR(student_t(0.95, 100'000), 1.960, 5e-3);
}

TEST(Statistics, VerdictsRespectTheMargin) {
    const auto verdict = [](double ratio, double error) {
        return compare_log_ratio(std::log(ratio), error, 1000, {}).verdict;
    };
    EXPECT_EQ(verdict(0.98, 0.004), Verdict::faster);
    EXPECT_EQ(verdict(1.02, 0.004), Verdict::slower);
    EXPECT_EQ(verdict(1.005, 0.001), Verdict::equivalent) << "real, but too small to matter";
    EXPECT_EQ(verdict(1.02, 0.006), Verdict::inconclusive);
    EXPECT_EQ(verdict(1, 0.006), Verdict::inconclusive);
}

TEST(Statistics, SummariesInterpolate) {
    const Summary summary = summarize({5, 1, 4, 2, 3});
    EXPECT_EQ(summary.median, 3);
    EXPECT_DOUBLE_EQ(summary.p95, 4.8);
    EXPECT_EQ(summary.spread, 2);
}

/// A device that warms up, wanders, is noisy from run to run, and now and then stumbles.
class RestlessDevice {
public:
    explicit RestlessDevice(uint32_t seed) : random_(seed) {}

    double next_ms() {
        ++runs_;
        wander_ = 0.9 * wander_ + 0.008 * gauss_(random_);
        const double stumble = random_() % 50 == 0 ? 0.05 : 0;
        return 3 * std::exp(0.001 * runs_ + 0.03 * std::sin(runs_ / 9) + wander_ + 0.008 * gauss_(random_) + stumble);
    }

private:
    std::mt19937 random_;
    std::normal_distribution<double> gauss_;
    double runs_ = 0, wander_ = 0;
};

/// The share of 1,000 simulated experiments whose outcome is `counted`.
template <class Counted>
double share_of_experiments(double true_ratio, Counted counted) {
    double share = 0;
    for (uint32_t seed = 0; seed < 1000; ++seed) {
        RestlessDevice device(seed + 5000);
        Experiment experiment(default_blocks, seed);
        while (!experiment.is_complete())
            experiment.record(device.next_ms() * (experiment.next_side() ? true_ratio : 1), {{}});
        share += counted(experiment.result()->outcome()) / 1000.0;
    }
    return share;
}

TEST(Experiments, OfAAgainstACover1AndGiveNoWinner) {
    EXPECT_THAT(share_of_experiments(1, [](const Comparison& c) { return c.low > 1 || c.high < 1; }),
                testing::DoubleNear(0.05, 0.02));
    EXPECT_LE(share_of_experiments(1, [](const Comparison& c) { return c.verdict <= Verdict::slower; }), 0.002);
}

TEST(Experiments, FindThreePercentEitherWay) {
    EXPECT_GE(share_of_experiments(1.03, [](const Comparison& c) { return c.verdict == Verdict::slower; }), 0.99);
    EXPECT_GE(share_of_experiments(0.97, [](const Comparison& c) { return c.verdict == Verdict::faster; }), 0.99);
}

TEST(Experiments, CancelSteadyDriftAndCompareEachStage) {
    Experiment experiment(4, 1);
    for (double drift = 10; !experiment.is_complete(); ++drift) {
        const bool is_b = experiment.next_side() == 1;
        std::vector<StageTime> stages{{"same", drift},
                                      {"doubled", is_b ? 2 * drift : drift},
                                      {"nonsense", std::nullopt},
                                      {"too short", is_b ? 4e-4 : 1e-4}};
        if (is_b) stages.push_back({"only B's", 1});
        experiment.record(2 * drift, {stages, stages});
    }
    const AbResult result = *experiment.result();
    EXPECT_EQ(result.outcome().ratio, 1);
    ASSERT_EQ(result.stages.size(), 5);
    EXPECT_EQ(result.stages[0].comparison->verdict, Verdict::equivalent);
    EXPECT_DOUBLE_EQ(result.stages[1].comparison->low, 2);
    EXPECT_FALSE(result.stages[2].comparison);
    EXPECT_FALSE(result.stages[3].comparison);
    EXPECT_THAT(result.stages[4].ms, testing::ElementsAre(std::nullopt, 1));
}

TEST(Experiments, ShowTimesWhoseQuotientIsTheRatio) {
    // B's median is the lower one, but every fifth of its runs takes far longer.
    Experiment experiment(default_blocks, 1);
    for (int runs_of_b = 0; !experiment.is_complete();)
        experiment.record(experiment.next_side() == 0 ? 10 : ++runs_of_b % 5 == 0 ? 30 : 9, {{}});
    const StageComparison frame = experiment.result()->frame;
    EXPECT_NEAR(*frame.ms[0], 10, 1e-9);
    EXPECT_NEAR(*frame.ms[1], std::pow(9, 0.6) * std::pow(19.5, 0.4), 1e-9);
    EXPECT_NEAR(*frame.ms[1] / *frame.ms[0], frame.comparison->ratio, 1e-9);
}

TEST(Experiments, SeldomSingleOutOneOfManyEqualStages) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> noise(0, 0.5);
    int false_alarms = 0;
    for (uint32_t seed = 0; seed < 200; ++seed) {
        Experiment experiment(default_blocks, seed);
        while (!experiment.is_complete()) {
            std::vector<StageTime> stages;
            for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) stages.push_back({name, noise(random)});
            experiment.record(1, {stages});
        }
        const auto differs = [](const StageComparison& stage) { return stage.comparison->verdict <= Verdict::slower; };
        false_alarms += std::ranges::any_of(experiment.result()->stages, differs);
    }
    EXPECT_LE(false_alarms, 16) << "without the correction, 51 would";
}

TEST(Statistics, SayHowManyBlocksWouldSettleATest) {
    // The interval is twice as wide as the gap, which takes 2 * 4 * 30 = 240 blocks.
    const Comparison open{1, 1 / (1.01 * 1.01), 1.01 * 1.01};
    EXPECT_EQ(blocks_to_settle(open, 30), 500);
    EXPECT_EQ(blocks_to_settle({1.01, 1, 1.02}, 30), 1000) << "the gap counts as a quarter of the interval";
    EXPECT_EQ(blocks_to_settle(open, max_blocks), std::nullopt);
    EXPECT_EQ(blocks_to_settle({2, 1.9, 2.1, Verdict::slower}, 30), std::nullopt);
}

TEST(Statistics, AnIntervalIsPreciseBesideTheMarginOrALargeDifference) {
    EXPECT_TRUE(is_precise({1.03, 1.023, 1.037}));
    EXPECT_FALSE(is_precise({1.03, 1.02, 1.04}));
    EXPECT_TRUE(is_precise({2, 1.9, 2.1}));
    EXPECT_FALSE(is_precise({2, 1.8, 2.2}));
}

TEST(Statistics, CorrelatedBlocksAreLengthened) {
    std::mt19937 random(1);
    std::normal_distribution<double> gauss;
    int misses = 0;
    for (int run = 0; run < 1000; ++run) {
        std::vector<double> logs(240);
        double value = 0;
        for (double& log : logs) log = value = 0.7 * value + 0.01 * gauss(random);
        const Comparison comparison = compare_blocks(logs);
        misses += comparison.low > 1 || comparison.high < 1;
    }
    EXPECT_LE(misses, 100) << "taken as independent, about 410 would miss";
}

}  // namespace
}  // namespace rayscope::test

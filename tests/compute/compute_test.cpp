#include "compute/drivers.hpp"
#include "compute/queue.hpp"
#include "compute/tracing.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {

using testing::Optional;

TextFiles adding_kernel(const std::string& amount) {
    return {{"amount.h", "#pragma once\n#define AMOUNT " + amount},
            {"add.cl",
             "#include \"amount.h\"\n#include \"amount.h\"\n"
             "__kernel void add(int to, __global int* sum) { *sum = to + AMOUNT; }"}};
}

Program build(const TextFiles& files, const DiskCache& cache, const std::string& options = "") {
    return {test_context(), {"add.cl", expand_includes(files, "add.cl"), options}, cache};
}

int run(Kernel& kernel, const Memory& sum) {
    int result = 0;
    Queue queue(test_context());
    queue.launch("add", kernel.with({{"to", 40}, {"sum", sum}}), 1, 1);
    queue.read("sum", sum, std::as_writable_bytes(std::span(&result, 1)));
    queue.finish();
    return result;
}

int run(const Program& program) {
    Kernel kernel(program, "add");
    return run(kernel, test_context().create_buffer("the sum", sizeof(int)));
}

TEST(ProgramCache, ServesOnlyTheSameSourcesAndOptions) {
    const TemporaryFolder folder;
    const DiskCache cache(folder.path());
    EXPECT_FALSE(build(adding_kernel("2"), cache).came_from_cache());
    const Program again = build(adding_kernel("2"), cache);
    EXPECT_TRUE(again.came_from_cache());
    EXPECT_EQ(run(again), 42);
    EXPECT_EQ(run(build(adding_kernel("3"), cache)), 43) << "only the included file changed";
    EXPECT_EQ(run(build(adding_kernel("N"), cache, "-DN=4")), 44);
    EXPECT_EQ(run(build(adding_kernel("N"), cache, "-DN=5")), 45);
}

TEST(CompileClock, CountsBuildsAndTheWaitBeforeAFirstLaunch) {
    const TemporaryFolder folder;
    const CompileClock& clock = *test_context().compile_clock();
    const double at_start = clock.milliseconds();
    Kernel kernel(build(adding_kernel("2"), DiskCache(folder.path())), "add");
    const double after_building = clock.milliseconds();
    EXPECT_GT(after_building, at_start);

    const Memory sum = test_context().create_buffer("the sum", sizeof(int));
    Queue queue(test_context());
    const auto launch = [&] {
        queue.launch("add", kernel.with({{"to", 40}, {"sum", sum}}), 1, 1);
        queue.finish();
        return clock.milliseconds();
    };
    const double after_first_launch = launch();
    EXPECT_GT(after_first_launch, after_building);
    EXPECT_EQ(launch(), after_first_launch);
}

TEST(CompileClock, CountsParallelBuildsOnce) {
    CompileClock clock;
    clock.add(10, 30);
    clock.add(20, 35);
    clock.add(50, 60);
    EXPECT_EQ(clock.milliseconds(), 35);
}

TEST(ProgramCache, IsKeyedByDeviceAndDriver) {
    const ProgramSource source{"a.cl", "text", "options"};
    EXPECT_NE(source.cache_key({.name = "a"}), source.cache_key({.name = "b"}));
    EXPECT_NE(source.cache_key({.driver = "1"}), source.cache_key({.driver = "2"}));
}

TEST(ProgramCache, OnlyCostsTimeWhenCutOrUnwritable) {
    const TemporaryFolder folder;
    const DiskCache cache(folder.path());
    build(adding_kernel("2"), cache);
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) resize_file(file, file.file_size() / 2);
    const Program rebuilt = build(adding_kernel("2"), cache);
    EXPECT_FALSE(rebuilt.came_from_cache());
    EXPECT_EQ(run(rebuilt), 42);
    EXPECT_EQ(run(build(adding_kernel("2"), DiskCache(folder.write("a file", "") / "below it"))), 42);
}

TEST(Programs, AFailedBuildNamesTheFileAndTheCause) {
    const TemporaryFolder folder;
    EXPECT_THAT([&] { build(adding_kernel("unheard_of"), DiskCache(folder.path())); },
                fails_with("add.cl:3", "unheard_of"));
    EXPECT_THAT([] { expand_includes({{"a.cl", "#include \"b.h\""}}, "a.cl"); }, fails_with("b.h"));
}

TEST(Programs, KeepTheCompilersWarningsInTheCache) {
    const TemporaryFolder folder;
    const DiskCache cache(folder.path());
    EXPECT_EQ(build(adding_kernel("2"), cache).warnings(), "");
    // NVIDIA's own cache keeps no warnings, so the source must be new to it.
    const std::string amount = fmt::format("2\nint forgets_to_return_{}(void) {{}}", digest(folder.path().string()));
    for (const bool from_cache : {false, true}) {
        const Program program = build(adding_kernel(amount), cache);
        EXPECT_EQ(program.came_from_cache(), from_cache);
        EXPECT_THAT(program.warnings(), testing::ContainsRegex("amount.h:3.*non-void"));
    }
}

TEST(Kernels, AWrongArgumentFailsWithItsName) {
    const TemporaryFolder folder;
    const DiskCache cache(folder.path());
    const Memory sum = test_context().create_buffer("the sum", sizeof(int));
    // A driver tells the parameters' names only after compiling, so the second program must get them from the cache.
    for (const Program& program : {build(adding_kernel("2"), cache), build(adding_kernel("2"), cache)}) {
        Kernel kernel(program, "add");
        const auto setting = [&](const char* name, auto value) {
            return [&, name, value] { kernel.set({name, value}); };
        };
        EXPECT_THAT(setting("from", 1), fails_with("kernel add has no parameter called from", "are to, sum"));
        EXPECT_THAT(setting("to", 1.0), fails_with("type int", "type double"));
        EXPECT_THAT(setting("to", 1.0f), fails_with("parameter to of the kernel add", "type int", "type float"));
        EXPECT_THAT(setting("to", sum), fails_with("parameter to", "given a buffer"));
        EXPECT_THAT(setting("sum", uint64_t{1}), fails_with("parameter sum", "type int*", "type ulong"));
        EXPECT_THAT(setting("sum", Memory()), fails_with("parameter sum", "does not exist"));
        EXPECT_THAT(
            [&] {
                Queue(test_context()).launch("add", kernel.with({{"to", 1}}), 1, 1);
            },
            fails_with("parameter sum of the kernel add was given no argument"));
        EXPECT_THAT([&] { return Kernel(program, "subtract"); }, fails_with("add.cl has no kernel called subtract"));
    }
}

TEST(Pipelining, KeepsAsManyBatchesInFlightAsItMayAndCollectsThemAll) {
    std::string order;
    int left = 4;
    const auto try_submit = [&](size_t in_flight) {
        if (left == 0 || in_flight == 2) return false;
        --left;
        order += 's';
        return true;
    };
    run_pipelined(try_submit, [&] { order += 'c'; });
    EXPECT_EQ(order, "sscscscc");
}

TEST(ApiCalls, CountObjectsAndOnlyArgumentsThatChanged) {
    const TemporaryFolder folder;
    const Program program = build(adding_kernel("2"), DiskCache(folder.path()));
    reset_api_summary();
    Kernel kernel(program, "add");
    const Memory sum = test_context().create_buffer("the sum", sizeof(int));
    for (const int value : {1, 1, 1, 2}) kernel.with({{"to", value}, {"sum", sum}});
    const auto summary = api_summary();
    EXPECT_EQ(objects_created(summary), 2);
    EXPECT_EQ(std::ranges::find(summary, "clSetKernelArg", &ApiFunction::name)->calls, 3);
}

TEST(Objects, AreAliveUntilTheirLastReferenceGoes) {
    const auto buffers = [] { return object_counts()[static_cast<size_t>(ObjectType::memory)].alive; };
    const uint64_t before = buffers(), bytes_before = buffer_bytes();
    std::optional<PinnedMemory> pinned = test_context().create_pinned("a test", 64);
    std::optional<Memory> buffer = test_context().create_buffer("a test", 1000);
    EXPECT_EQ(buffers(), before + 2);
    EXPECT_EQ(buffer_bytes(), bytes_before + 1000);
    pinned.reset();
    buffer.reset();
    EXPECT_EQ(buffers(), before);
    EXPECT_EQ(buffer_bytes(), bytes_before);
}

TEST(Buffers, OneThatIsTooLargeSaysWhatItIsFor) {
    EXPECT_THAT([] { test_context().create_buffer("the sea", size_t{1} << 50); }, fails_with("the sea", "MiB"));
}

TEST(Buffers, TogetherFitTheDevice) {
    Device small = test_context().device();
    small.global_memory = 5 << 20;
    const Context context(small);
    std::optional<Memory> sea = context.create_buffer("the sea", 3 << 20);
    const auto make_sky = [&] { return context.create_buffer("the sky", 4 << 20); };
    EXPECT_THAT(make_sky, fails_with("the sky would take 4 MiB", "3 MiB in use", "has 5 MiB"));
    sea.reset();
    EXPECT_EQ(make_sky().bytes, 4 << 20);
}

TEST(Devices, AGpuWithoutADriverNamesItsPackage) {
    const TemporaryFolder bus;
    for (const auto& [vendor, kind] :
         {std::pair("0x10de", "0x030200"), {"0x1002", "0x030000"}, {"0x8086", "0x020000"}}) {
        bus.write(std::string(vendor) + "/vendor", std::string(vendor) + "\n");
        bus.write(std::string(vendor) + "/class", kind);
    }
    const Device devices[] = {{.vendor_id = 0x1002, .is_gpu = true}};
    EXPECT_THAT(missing_drivers(devices, bus.path()), testing::ElementsAre(testing::HasSubstr("nvidia-opencl-icd")));
}

TEST(Devices, TheBestGpuIsTheDefault) {
    const Device devices[] = {{.index = 0, .name = "Big CPU", .is_cpu = true, .compute_units = 999, .clock_mhz = 1},
                              {.index = 1,
                               .name = "Inbuilt",
                               .is_gpu = true,
                               .shares_host_memory = true,
                               .compute_units = 96,
                               .clock_mhz = 1},
                              {.index = 2, .name = "Card 4090", .is_gpu = true, .compute_units = 20, .clock_mhz = 1}};
    const std::pair<const char*, int> choices[] = {{"", 2}, {"1", 1}, {"big", 0}, {"4090", 2}};
    for (const auto& [choice, index] : choices) EXPECT_EQ(select_device(devices, choice).index, index) << choice;
    EXPECT_THAT([&] { select_device(devices, "9"); }, fails_with("\"9\"", "1 (Inbuilt)"));
}

TEST(Devices, OfTwoVendorsAreNotRankedByComputeUnits) {
    const auto card = [](int index, uint32_t vendor, uint32_t units, uint64_t memory) {
        return Device{.index = index,
                      .vendor_id = vendor,
                      .is_gpu = true,
                      .compute_units = units,
                      .clock_mhz = 1,
                      .global_memory = memory};
    };
    const Device devices[] = {card(0, 0x8086, 512, 8), card(1, 0x10de, 28, 24), card(2, 0x10de, 76, 16)};
    EXPECT_EQ(select_device(devices, "").index, 2);
}

TEST(Devices, UseSubGroupsInALanguageThatTheyHave) {
    const auto language_for = [](const std::string& version, const std::string& language, const std::string& extension,
                                 const std::string& feature) {
        return Device{.version = "OpenCL " + version,
                      .language = "OpenCL C " + language,
                      .extensions = {extension},
                      .features = {feature}}
            .sub_group_language();
    };
    EXPECT_EQ(language_for("1.2", "2.0", "cl_khr_subgroups", ""), "2.0") << "an RX 580 under ROCm";
    EXPECT_EQ(language_for("3.0", "1.2", "", "__opencl_c_subgroups"), "3.0") << "Mesa";
    EXPECT_EQ(language_for("3.0", "1.2", "cl_intel_subgroups", ""), "1.2");
    EXPECT_EQ(language_for("1.2", "1.2", "cl_khr_subgroups", ""), "");
    EXPECT_EQ(language_for("3.0", "1.2", "", "__opencl_c_fp64"), "");
}

TEST(EventTimes, AddUpByLabel) {
    const CommandTimes commands[] = {
        {"a", 1'000'000, 2'000'000}, {"b", 2'000'000, 2'500'000}, {"a", 3'000'000, 5'000'000}};
    const auto stages = stage_times(commands);
    ASSERT_EQ(stages.size(), 2);
    EXPECT_THAT(stages[0].ms, Optional(3.0));
    EXPECT_THAT(stages[1].ms, Optional(0.5));
    EXPECT_THAT(span_ms(commands), Optional(4.0));
}

TEST(EventTimes, ACommandOnAnotherClockDoesNotStretchTheFrame) {
    const CommandTimes commands[] = {
        {"a", 1'000'000, 2'000'000}, {"acquire", 9'000'000'000, 9'000'100'000}, {"b", 2'000'000, 3'000'000}};
    EXPECT_THAT(span_ms(commands), Optional(2.0));
}

TEST(EventTimes, NonsenseIsUnavailable) {
    for (const CommandTimes command : {CommandTimes{"a", 0, 0}, CommandTimes{"a", 2, 3}, CommandTimes{"a", 900, 800},
                                       CommandTimes{.start = 1000, .end = 9'000'000, .host_limit_ms = 5}}) {
        EXPECT_FALSE(stage_times({&command, 1})[0].ms);
        EXPECT_FALSE(span_ms({&command, 1}));
    }
}

}  // namespace
}  // namespace rayscope::test

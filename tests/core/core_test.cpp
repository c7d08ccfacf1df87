#include <atomic>
#include <fstream>
#include <thread>

#include "core/cancellation.hpp"
#include "core/child_process.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/math.hpp"
#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/parse.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {
namespace fs = std::filesystem;

ptrdiff_t entry_count(const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

TEST(Parse, TakesOneSign) {
    EXPECT_EQ(parse_number("+5", -9, 9), 5);
    EXPECT_EQ(parse_number("-5", -9, 9), -5);
    EXPECT_THROW(parse_number("+-5", -9, 9), Error);
}

TEST(Files, WritingReplacesTheBytesAndLeavesNothingBeside) {
    const TemporaryFolder folder;
    const std::string bytes("a\0\r\n\xff", 5);
    write_file(folder / "file", "something longer");
    write_file(folder / "file", bytes);
    EXPECT_EQ(read_file(folder / "file"), bytes);
    EXPECT_EQ(entry_count(folder.path()), 1);
}

TEST(Files, WritingKeepsThePermissions) {
    const TemporaryFolder folder;
    constexpr fs::perms for_the_owner = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(folder.write("file", "old"), for_the_owner);
    write_file(folder / "file", "new");
    EXPECT_EQ(fs::status(folder / "file").permissions(), for_the_owner);
}

TEST(Files, WritingFollowsALink) {
    const TemporaryFolder folder;
    fs::create_symlink(folder.write("target", "old"), folder / "link");
    write_file(folder / "link", "new");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(folder / "target"), "new");
}

TEST(Files, AFileThatIsBeingReplacedIsReadWhole) {
    const TemporaryFolder folder;
    const fs::path file = folder.write("file", "old");
    const fs::path versions[] = {folder.write("long", "the longer one"), folder.write("short", "old")};
    const std::jthread writer([&](const std::stop_token& stop) {
        for (int turn = 0; !stop.stop_requested(); ++turn) {
            fs::create_hard_link(versions[turn % 2], folder / "next");
            fs::rename(folder / "next", file);
        }
    });
    for (int turn = 0; turn < 20'000; ++turn) ASSERT_THAT(read_file(file), testing::AnyOf("old", "the longer one"));
}

TEST(Files, CheckingAPathChangesNothing) {
    const TemporaryFolder folder;
    check_writable(folder.write("old", "kept"));
    check_writable(folder / "new");
    EXPECT_EQ(read_file(folder / "old"), "kept");
    EXPECT_EQ(entry_count(folder.path()), 1);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
    const TemporaryFolder folder;
    EXPECT_THAT([&] { read_file(folder / "absent"); }, fails_with("absent: cannot read", "No such file"));
    EXPECT_THAT([&] { read_file(folder.path()); }, fails_with(folder.path().string(), "Is a directory"));
    EXPECT_THAT([&] { write_file(folder / "no/file", ""); }, fails_with("no/file: cannot write", "No such file"));
    EXPECT_THAT([&] { check_writable(folder / "no/file"); }, fails_with("no/file: cannot write", "No such file"));
    EXPECT_THAT([&] { check_writable(folder.path()); }, fails_with("cannot write", "Is a directory"));
}

TEST(Files, ExtensionsAreInLowerCase) {
    EXPECT_EQ(extension_of("a.b/Part.v2.STL"), ".stl");
    EXPECT_EQ(extension_of("a.b/part"), "");
}

TEST(Log, ASinkTakesTheMessagesInsteadOfStandardError) {
    using log::Level;
    std::vector<std::pair<Level, std::string>> received;
    testing::internal::CaptureStderr();
    const log::Sink previous =
        log::set_sink([&](Level level, std::string_view message) { received.emplace_back(level, message); });
    log::note("one");
    log::warning("two");
    log::error("three");
    EXPECT_TRUE(log::set_sink(previous));
    log::warning("four");

    EXPECT_FALSE(previous);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "rayscope: warning: four\n");
    using testing::Pair;
    EXPECT_THAT(received, testing::ElementsAre(Pair(Level::note, "one"), Pair(Level::warning, "two"),
                                               Pair(Level::error, "three")));
}

TEST(Log, ASinkMayReplaceItself) {
    int calls = 0;
    log::set_sink([&](log::Level, std::string_view message) {
        log::set_sink({});
        log::note(message);
        ++calls;
    });
    testing::internal::CaptureStderr();
    log::error("passed on");
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "rayscope: passed on\n");
    EXPECT_EQ(calls, 1);
}

std::string all_output_of(system::ChildProcess& child) {
    std::string output;
    std::array<char, 256> buffer{};
    while (const size_t count = child.read(buffer, std::chrono::minutes(1))) output.append(buffer.data(), count);
    return output;
}

TEST(ChildProcess, GetsOnlyItsPipe) {
    const TemporaryFolder folder;
    // A stream's descriptor is not marked to be closed when a program starts.
    const std::ofstream open_file(folder / "inherited"), second(folder / "inherited");
    system::ChildProcess child("/bin/sh", {"-c", "echo lost; readlink /proc/$$/fd/* | cat >&3"});
    const std::string files = all_output_of(child);
    EXPECT_THAT(files, testing::StartsWith("/dev/null\n/dev/null\n/dev/null\npipe:"));
    EXPECT_THAT(files, testing::Not(testing::HasSubstr("inherited")));
}

TEST(ChildProcess, ASilentChildTimesOutAndIsKilled) {
    int id = 0;
    {
        system::ChildProcess child("/bin/sh", {"-c", "echo $$ >&3; exec sleep 600"});
        std::array<char, 32> buffer{};
        ASSERT_GT(child.read(buffer, std::chrono::minutes(1)), 0);
        id = std::stoi(buffer.data());
        const Stopwatch watch;
        EXPECT_EQ(child.read(buffer, std::chrono::milliseconds(50)), 0);
        EXPECT_GT(watch.milliseconds(), 40);
        EXPECT_TRUE(fs::exists(fmt::format("/proc/{}", id)));
    }
    EXPECT_FALSE(fs::exists(fmt::format("/proc/{}", id)));
}

TEST(ChildProcess, LeavesNoDescriptorOpen) {
    const ptrdiff_t before = entry_count("/proc/self/fd");
    EXPECT_THAT([] { system::ChildProcess("/no/such/program", {}); }, fails_with("cannot start", "No such file"));
    std::ignore = system::ChildProcess("/bin/sh", {"-c", "exit"});
    EXPECT_EQ(entry_count("/proc/self/fd"), before);
}

TEST(Box, GrowsFromEmpty) {
    Box box;
    EXPECT_TRUE(box.empty());
    EXPECT_EQ(box.half_area(), 0);
    EXPECT_TRUE(transform_box(mat4(1), box).empty());
    box.grow(vec3(1, 2, 3));
    EXPECT_FALSE(box.empty());
    box.grow(vec3(0));
    EXPECT_EQ(box.half_area(), 11);
    EXPECT_TRUE(intersection(box, {vec3(2), vec3(5)}).empty());
}

TEST(Box, FollowsAMirroringTransform) {
    const mat4 swap_and_move({0, 1, 0, 0}, {1, 0, 0, 0}, {0, 0, -1, 0}, {10, 0, 0, 1});
    const Box box = transform_box(swap_and_move, {vec3(0), {1, 2, 3}});
    EXPECT_EQ(box.min, vec3(10, 0, -3));
    EXPECT_EQ(box.max, vec3(12, 1, 0));
}

TEST(Names, AreFoundAndListed) {
    static constexpr std::string_view names[] = {"a", "b", "c"};
    EXPECT_EQ(find_name(names, "c"), 2);
    EXPECT_EQ(find_name(names, "C"), std::nullopt);
    EXPECT_EQ(list_names(names), "a, b or c");
    EXPECT_EQ(list_names(Names(names).first(1)), "a");
}

TEST(Parallel, ChunksCoverEachIndexOnce) {
    for (const size_t count : {0, 1, 64, 1000}) {
        std::vector<std::atomic<int>> visits(count);
        parallel_chunks(count, 64, [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) ++visits.at(i);
        });
        EXPECT_EQ(std::ranges::count(visits, 1, [](const auto& visit) { return visit.load(); }), count);
    }
}

TEST(Parallel, CancellingReachesTheTasksOnOtherThreads) {
    std::atomic<bool> is_cancelled = false;
    std::atomic<int> started = 0;
    const auto work = [&] {
        parallel_for(100'000, [&](size_t) {
            ++started;
            is_cancelled = true;
        });
    };
    {
        const CancellationScope scope(&is_cancelled);
        EXPECT_THROW(on_own_thread(work).get(), Cancelled);
    }
    EXPECT_LT(started.exchange(0), 1000);
    work();
    EXPECT_EQ(started, 100'000);
}

TEST(Parallel, ALoopThatReturnsIsCompleteEvenIfAnOuterTaskHasThrown) {
    std::atomic<bool> has_started = false, has_thrown = false;
    std::atomic<int> done = 0;
    const auto wait_for = [](const std::atomic<bool>& flag) {
        for (int i = 0; i < 1000 && !flag; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    const auto inner = [&] {
        has_started = true;
        wait_for(has_thrown);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        parallel_for(1000, [&](size_t) { ++done; });
    };
    const auto thrower = [&] {
        wait_for(has_started);
        has_thrown = true;
        throw Error("a sibling");
    };
    EXPECT_THROW(parallel_invoke(inner, thrower), Error);
    EXPECT_EQ(done, has_started ? 1000 : 0);
}

TEST(Parallel, AnErrorReachesTheCaller) {
    const auto task = [](size_t index) {
        if (index == 37) throw Error("task {}", index);
    };
    EXPECT_THAT([&] { parallel_for(100, task); }, fails_with("task 37"));
}

TEST(Choice, AnIndexGoesBeforeANameThatLooksLikeOne) {
    struct Item {
        std::string name;
    };
    const std::vector<Item> items{{"1"}, {"2"}};
    EXPECT_EQ(find_choice(items, "0"), 0);
    EXPECT_EQ(find_choice(items, "1"), 1);
    EXPECT_EQ(find_choice(items, "2"), 1);
    EXPECT_EQ(find_choice(items, "3"), std::nullopt);
    EXPECT_EQ(list_choices(items), R"(number 0 "1", number 1 "2")");
    EXPECT_EQ(list_choices(std::vector<Item>(1)), "number 0");
    EXPECT_EQ(list_choices(std::vector<Item>()), "none");
}

TEST(ChildProcesses, StartWhileAnotherThreadSetsVariables) {
    std::atomic<bool> is_done = false;
    std::jthread setter([&] {
        for (int i = 0; !is_done && i < 2000; ++i)
            system::set_default_variable(fmt::format("RAYSCOPE_TEST_{}", i).c_str(), "1");
    });
    for (int i = 0; i < 20; ++i) {
        system::ChildProcess child("sh", {"-c", "echo $RAYSCOPE_TEST_0 done >&3"});
        std::string sent;
        while (!child.follow(sent, std::chrono::milliseconds(50))) continue;
        EXPECT_EQ(sent, "done\n");
    }
    is_done = true;
}

TEST(ChildProcesses, AreLookedForOnThePathThatTheProgramStartedWith) {
    const std::string path = std::getenv("PATH");
    setenv("PATH", "/nowhere", 1);
    EXPECT_NO_THROW(system::ChildProcess("sh", {"-c", ":"}));
    setenv("PATH", path.c_str(), 1);
    EXPECT_THAT([] { system::ChildProcess("no-such-program", {}); }, fails_with("it is not on the PATH"));
}

}  // namespace
}  // namespace rayscope::test

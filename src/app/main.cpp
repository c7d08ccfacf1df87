#include <CLI/CLI.hpp>

#include "app/command.hpp"
#include "compute/pocl_cache.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/system.hpp"
#include "import/load.hpp"

namespace rayscope {

void Arguments::option(const std::string& name, const std::string& value, const std::string& help, const Reader& read,
                       Need need) {
    const auto read_all = [name, read](const CLI::results_t& texts) {
        try {
            for (const std::string& text : texts) read(text);
        } catch (const Error& error) {
            throw UsageError("{}: {}", name.substr(name.rfind(',') + 1), error.what());
        }
        return true;
    };
    CLI::Option* option = app_.add_option(name, read_all, help)->type_name(value)->group(heading_);
    const bool repeats = need == Need::repeatable || need == Need::any_number,
               is_list = option->get_positional() && repeats;
    option->required(need == Need::required || (is_list && need == Need::repeatable))->allow_extra_args(is_list);
    option->multi_option_policy(repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

void Arguments::flag(const std::string& name, const std::string& help, bool& is_given) {
    app_.add_flag(name, is_given, help)->group(heading_);
}

namespace {

struct Entry {
    const char* name;
    const char* help;
    std::unique_ptr<Command> command;
};

ExitStatus run(std::vector<std::string> words) {
    const Entry entries[] = {
#if RAYSCOPE_VIEWER
        {"view", "Open the viewer (the default)", view_command()},
#endif
        {"render", "Render a picture or an animation to files", render_command()},
        {"merge", "Merge partial renders into one picture", merge_command()},
        {"bench", "Time frames without a window", bench_command()},
        {"ab", "Compare the speed of two strategies or two versions of the kernels", ab_command()},
        {"compare", "Check that variants of your own kernels agree, and rank them by speed", compare_command()},
        {"tune", "Find and store this device's fastest strategy", tune_command()},
        {"probe", "Time the OpenCL runtime itself", probe_command()},
        {"trace", "Find the closest hits of the rays in a file", trace_command()},
        {"info", "Describe a scene", info_command()},
        {"devices", "List the OpenCL devices", devices_command()},
        {"export-kernels", "Write the built-in kernels to a folder, to edit them", export_kernels_command()},
    };
    CLI::App app("A real-time OpenCL path tracer. `rayscope COMMAND --help` lists a command's options.", "rayscope");
    app.set_version_flag("--version", "rayscope " RAYSCOPE_VERSION);
    app.require_subcommand(1);
    app.get_formatter()->column_width(34);
    std::set<std::string> first_words{"-h", "--help", "--version"};
    for (const Entry& entry : entries) {
        Arguments arguments(*app.add_subcommand(entry.name, entry.help));
        entry.command->declare(arguments);
        first_words.insert(entry.name);
    }

    if (words.empty() || !first_words.contains(words[0])) {
        if (!words.empty() && words[0] != "view" && words[0].find_first_of("-./") == std::string::npos) {
            throw UsageError("there is no command \"{}\"; see `rayscope --help`", words[0]);
        }
        if (!first_words.contains("view")) throw UsageError("this build has no viewer; see `rayscope --help`");
        words.insert(words.begin(), "view");
    }
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
        app.exit(request);
        return ExitStatus::success;
    } catch (const CLI::ParseError& error) {
        throw UsageError("{}; see `rayscope {}--help`", error.what(), words[0] == "view" ? "" : words[0] + " ");
    }
    return std::ranges::find(entries, words[0], &Entry::name)->command->run();
}

ExitStatus run_and_report(int count, char** words) {
    try {
        // `compare` times the user's kernels as PoCL normally compiles them.
        if (count > 1 && words[1] == std::string_view("compare"))
            system::set_default_variable("POCL_WORK_GROUP_SPECIALIZATION", "1");
        // Starting PoCL would set these variables, on another thread. Adding a variable may move the environment and
        // crash a thread that is reading it, so they are set here, before any thread exists.
        system::set_default_variable("POCL_WORK_GROUP_SPECIALIZATION", "0");
        system::set_default_variable("HWLOC_PLUGINS_PATH", "/dev/null");
        const pocl::SpareCache cache;
        pocl::explain_crashes();
        return run({words + 1, words + count});
    } catch (const UsageError& error) {
        log::error(error.what());
        return ExitStatus::bad_usage;
    } catch (const std::bad_alloc&) {
        log::error("out of memory" + system::memory_limit_note());
    } catch (const std::system_error& error) {
        // This is how a thread fails to start if there is no memory for its stack.
        const bool may_lack_memory = error.code() == std::errc::resource_unavailable_try_again;
        log::error(may_lack_memory
                       ? fmt::format("out of memory or of threads: {}{}", error.what(), system::memory_limit_note())
                       : error.what());
    } catch (const std::exception& error) {
        log::error(error.what());
    }
    return ExitStatus::failure;
}

}  // namespace
}  // namespace rayscope

// PoCL aborts as it starts if it has no memory for a thread on each core, and at that moment its LLVM has replaced the
// handlers of explain_crashes. A driver that calls `abort` gets the program's definition before the C library's.
extern "C" void abort() noexcept {
    rayscope::system::explain_or_abort();
}

int main(int count, char** words) {
    rayscope::enable_assimp_reader(count, words);
    return static_cast<int>(rayscope::run_and_report(count, words));
}

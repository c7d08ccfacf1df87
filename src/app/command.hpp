#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace rayscope {

/// Declares a subcommand's arguments. CLI11 is slow to compile, so only main.cpp includes it.
class Arguments {
public:
    /// Takes an argument's text. An Error that it throws is reported as bad usage of that argument.
    using Reader = std::function<void(const std::string&)>;
    enum class Need { optional, required, repeatable, any_number };

    explicit Arguments(CLI::App& app) : app_(app) {}

    /// Sets the heading under which the help lists the options that are declared next.
    void group(std::string heading) { heading_ = std::move(heading); }

    /// A name without dashes is positional. A repeatable positional argument takes one or more words.
    /// `any_number` is like `repeatable`, but such a positional argument may be left out.
    /// Bash completion offers the values that `help` lists at its start, in the form "one, two or three; the rest".
    void option(const std::string& name, const std::string& value, const std::string& help, const Reader& read,
                Need need = Need::optional);
    void flag(const std::string& name, const std::string& help, bool& is_given);

private:
    CLI::App& app_;
    std::string heading_ = "Options";
};

enum class ExitStatus { success, failure, bad_usage, regression };

class Command {
public:
    virtual ~Command() = default;
    virtual void declare(Arguments& arguments) = 0;
    virtual ExitStatus run() = 0;
};

std::unique_ptr<Command> view_command();
std::unique_ptr<Command> render_command();
std::unique_ptr<Command> merge_command();
std::unique_ptr<Command> bench_command();
std::unique_ptr<Command> ab_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> tune_command();
std::unique_ptr<Command> probe_command();
std::unique_ptr<Command> trace_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> export_kernels_command();

}  // namespace rayscope

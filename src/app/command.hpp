#pragma once

#include <memory>

#include "app/arguments.hpp"

namespace rayscope {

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
std::unique_ptr<Command> tune_command();
std::unique_ptr<Command> probe_command();
std::unique_ptr<Command> trace_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> devices_command();

}  // namespace rayscope

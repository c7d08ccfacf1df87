#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace rayscope::test {

/// Asks until the answer is yes. The deadline allows for compiling kernels on a busy machine.
bool eventually(const std::function<bool()>& condition);

/// A child that runs in the folder of `log`, writes all its output there, and ends with this object.
class Process {
public:
    Process(const std::vector<std::string>& command, std::filesystem::path log);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    std::string output() const;
    bool has_ended();
    void send(int signal);

    /// Waits. A signal gives 128 and its number, and a child that does not end gives nothing.
    std::optional<int> exit_status();

private:
    std::filesystem::path log_;
    pid_t id_ = 0;
    std::optional<int> status_;
};

}  // namespace rayscope::test

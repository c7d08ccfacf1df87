#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// Both ends of the pipe between a process and a program that it starts.
namespace rayscope::system {

/// A program that sends its result or its messages back through a pipe.
///
/// The child shares nothing else with this process: it gets no other open file, its other standard streams lead
/// nowhere, and Ctrl-C does not reach it. It is started without fork(), so this is safe in a process with threads.
/// Its environment is the one that this process started with. Create and destroy the object on one thread.
class ChildProcess {
public:
    enum class Sends { descriptor_3, standard_error };

    /// A program without a folder is looked for on the PATH. Throws an Error if it cannot be started.
    ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                 Sends sends = Sends::descriptor_3);

    /// Kills the child if it is still running.
    ~ChildProcess();

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Reads some of what the child has sent, and returns the number of bytes. Returns 0 if the child has ended, or if
    /// it sends nothing within `timeout`.
    size_t read(std::span<char> buffer, std::chrono::milliseconds timeout);

    /// Appends what the child sends within about `timeout`, and returns whether it has ended.
    bool follow(std::string& sent, std::chrono::milliseconds timeout);

    /// Whether `follow` has seen it end with status 0.
    bool has_succeeded() const { return status_ == 0; }

private:
    std::optional<int> status_;
    int id_ = 0;
    int pipe_ = -1;
};

/// From now on, this process is killed when the thread that started it ends.
void end_with_parent();

/// The first call in a program that may have been started as a ChildProcess. Returns false if it has no pipe to a
/// parent. Otherwise the program will from now on end when its parent does, and leave no core dump if it crashes.
bool attach_to_parent();

/// Writes to the parent's ChildProcess. Ends this process if the parent is no longer reading.
void send_to_parent(std::span<const char> bytes);

}  // namespace rayscope::system

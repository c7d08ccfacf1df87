#include "support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/stopwatch.hpp"

namespace rayscope::test {

bool eventually(const std::function<bool()>& condition) {
    for (const Stopwatch watch; watch.milliseconds() < 180'000;) {
        if (condition()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return false;
}

Process::Process(const std::vector<std::string>& command, std::filesystem::path log) : log_(std::move(log)) {
    std::vector<char*> arguments(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
    const int file = open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    id_ = fork();
    if (id_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
        if (chdir(log_.parent_path().c_str()) == 0) execvp(arguments[0], arguments.data());
        perror(arguments[0]);
        _exit(127);
    }
    close(file);
    if (id_ < 0) throw Error("cannot start {}", command[0]);
}

Process::~Process() {
    if (has_ended()) return;
    kill(id_, SIGTERM);
    waitpid(id_, nullptr, 0);
}

std::string Process::output() const {
    return read_file(log_);
}

bool Process::has_ended() {
    int status = 0;
    if (!status_ && waitpid(id_, &status, WNOHANG) == id_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_.has_value();
}

void Process::send(int signal) {
    if (!has_ended()) kill(id_, signal);
}

std::optional<int> Process::exit_status() {
    eventually([&] { return has_ended(); });
    return status_;
}

}  // namespace rayscope::test

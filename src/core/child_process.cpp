#include "core/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"

namespace rayscope::system {
namespace {

/// The descriptor by which a ChildProcess writes to its parent. It is not standard output, where a library may print.
constexpr int parent_pipe = 3;

/// The environment as it was when this code was loaded. Reading it later is not safe, because a driver that starts on
/// another thread sets variables.
const std::vector<std::string> first_environment = [] {
    std::vector<std::string> variables;
    for (char** next = environ; next && *next; ++next) variables.emplace_back(*next);
    return variables;
}();

/// The list ends with null.
std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    return pointers;
}

/// posix_spawnp would do this with the PATH of the present environment.
std::filesystem::path find_program(const std::filesystem::path& program) {
    if (program.has_parent_path()) return program;
    for (const std::string& variable : first_environment) {
        if (!variable.starts_with("PATH=")) continue;
        std::istringstream folders(variable.substr(variable.find('=') + 1));
        for (std::string folder; std::getline(folders, folder, ':');) {
            if (std::filesystem::path file = folder / program; access(file.c_str(), X_OK) == 0) return file;
        }
    }
    throw Error("cannot start {}: it is not on the PATH", program.string());
}

/// Starts `words[0]` with the write end of a pipe as its `descriptor`. Returns an error number, or 0.
int spawn(const std::vector<std::string>& words, int write_end, int descriptor, pid_t& id) {
    const std::vector<char*> argv = pointers_to(words), variables = pointers_to(first_environment);

    // The pipe is moved first: if this process lacks a standard stream, the pipe may have got that stream's number.
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error != 0) return error;
    error = posix_spawn_file_actions_adddup2(&files, write_end, descriptor);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (error == 0 && stream != descriptor)
            error = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    }
    if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&files, descriptor + 1);

    // In a process group of its own, the child does not get the terminal's Ctrl-C. A parent that survives Ctrl-C would
    // otherwise take the child's end for a crash.
    posix_spawnattr_t attributes;
    sigset_t all_signals, no_signals;
    sigfillset(&all_signals);
    sigemptyset(&no_signals);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all_signals);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    if (error == 0) error = posix_spawn(&id, argv[0], &files, &attributes, argv.data(), variables.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                           Sends sends) {
    std::vector<std::string> words{find_program(program)};
    words.insert(words.end(), arguments.begin(), arguments.end());
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot start {}: {}", program.string(), last_error().message());
    const int error = spawn(words, ends[1], sends == Sends::standard_error ? STDERR_FILENO : parent_pipe, id_);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        throw Error("cannot start {}: {}", program.string(), std::generic_category().message(error));
    }
    pipe_ = ends[0];
}

ChildProcess::~ChildProcess() {
    close(pipe_);
    // A host that ignores SIGCHLD keeps no ended children, and the child's number may then belong to another process.
    if (status_ || waitpid(id_, nullptr, WNOHANG) != 0) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

size_t ChildProcess::read(std::span<char> buffer, std::chrono::milliseconds timeout) {
    const double deadline_ms = now_ms() + static_cast<double>(timeout.count());
    while (true) {
        pollfd request{.fd = pipe_, .events = POLLIN};
        const int ready = poll(&request, 1, static_cast<int>(std::clamp<double>(deadline_ms - now_ms(), 0, INT_MAX)));
        if (ready == 0) return 0;
        const ssize_t count = ready > 0 ? ::read(pipe_, buffer.data(), buffer.size()) : -1;
        if (count >= 0) return count;
        if (errno != EINTR) return 0;
    }
}

bool ChildProcess::follow(std::string& sent, std::chrono::milliseconds timeout) {
    if (int status = -1; !status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
    char buffer[4096];
    while (const size_t count = read(buffer, std::exchange(timeout, {}))) sent.append(buffer, count);
    return status_.has_value();
}

void end_with_parent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool attach_to_parent() {
    struct stat file {};
    if (fstat(parent_pipe, &file) != 0 || !S_ISFIFO(file.st_mode)) return false;
    end_with_parent();
    // If the parent ended before that call, no signal will come, but the pipe has lost its reader.
    if (pollfd request{.fd = parent_pipe}; poll(&request, 1, 0) > 0) _exit(EXIT_FAILURE);

    // A crash is an expected outcome here, so no handler of a sanitizer or a preloaded library should report it.
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) std::signal(signal, SIG_DFL);
    const rlimit no_core_dump{};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    return true;
}

void send_to_parent(std::span<const char> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(parent_pipe, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) _exit(EXIT_FAILURE);
        if (count > 0) bytes = bytes.subspan(count);
    }
}

}  // namespace rayscope::system

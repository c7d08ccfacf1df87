#include "import/assimp/rehearsal.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace rayscope::import {
namespace {

[[noreturn]] void rehearse(const std::function<void()>& task, unsigned seconds) {
    // A crash is an answer here, so it leaves no report or core, whatever handlers the drivers have set.
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGALRM}) std::signal(signal, SIG_DFL);
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    close(STDERR_FILENO);
    alarm(seconds);
    try {
        task();
    } catch (...) {
        // The real run meets it again, and reports it.
    }
    _exit(0);
}

}  // namespace

bool survives_rehearsal(const std::function<void()>& task, unsigned seconds) {
    const pid_t child = fork();
    if (child == 0) rehearse(task, seconds);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return status == 0;
}

}  // namespace rayscope::import

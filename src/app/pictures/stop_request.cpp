#include "app/pictures/stop_request.hpp"

#include <atomic>
#include <csignal>

#include "core/stopwatch.hpp"

namespace rayscope::stop_request {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<double> first_signal_ms = 0;

/// As under nohup. Asked before main, since a driver's compiler puts in handlers of its own.
const bool ignores_hangups = [] {
    struct sigaction inherited {};
    return sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}();

void note(int signal) {
    // timeout(1) and schedulers send one request both to the process and to its group.
    constexpr double echo_ms = 1000;
    double none = 0;
    if (first_signal_ms.compare_exchange_strong(none, now_ms())) {
        first_signal = signal;
    } else if (now_ms() > first_signal_ms + echo_ms) {
        obey();
    }
}

}  // namespace

void listen() {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note);
    std::signal(SIGHUP, ignores_hangups ? SIG_IGN : note);
    // Ctrl-C also ends the readers of a pipeline.
    std::signal(SIGPIPE, SIG_IGN);
}

bool has_come() {
    return first_signal != 0;
}

void obey() {
    if (!has_come()) return;
    std::signal(first_signal, SIG_DFL);
    std::raise(first_signal);
}

}  // namespace rayscope::stop_request

#pragma once

/// SIGINT, SIGTERM and SIGHUP as a request to save and stop.
namespace rayscope::stop_request {

/// From now on the first signal is only noted. One that comes over a second later ends the program at once.
void listen();

bool has_come();

/// Ends the program by the signal, if one has come, so that a shell's loop or a scheduler sees why.
void obey();

}  // namespace rayscope::stop_request

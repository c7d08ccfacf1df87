#pragma once

#include <string>

#include "core/log.hpp"
#include "core/stopwatch.hpp"

namespace rayscope::viewer {

/// The latest message for the user, which is also logged.
class Notices {
public:
    void note(std::string message) {
        log::note(message);
        show(std::move(message), false);
    }

    void fail(std::string message) {
        log::error(message);
        show(std::move(message), true);
    }

    void clear() { message_.clear(); }

    bool has_message() const { return !message_.empty() && age_.milliseconds() < (is_error_ ? 15000 : 4000); }
    const std::string& message() const { return message_; }
    bool is_error() const { return is_error_; }

private:
    void show(std::string message, bool is_error) {
        message_ = std::move(message);
        is_error_ = is_error;
        age_ = {};
    }

    std::string message_;
    bool is_error_ = false;
    Stopwatch age_;
};

}  // namespace rayscope::viewer

#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <string>

namespace rayscope {

/// Adds up the time during which a driver compiles kernels. It does so when a program is built, and some drivers also
/// do when a kernel is first launched over a range of a new shape. Any thread may use the clock.
class CompileClock {
public:
    /// Counts a span of now_ms(). Programs are built in parallel, so what an earlier span has covered is left out.
    void add(double start_ms, double end_ms) {
        const std::scoped_lock lock(mutex_);
        total_ms_ += std::max(0.0, end_ms - std::max(start_ms, covered_until_ms_));
        covered_until_ms_ = std::max(covered_until_ms_, end_ms);
    }

    double milliseconds() const {
        const std::scoped_lock lock(mutex_);
        return total_ms_;
    }

    /// Counts a program as being compiled while it exists.
    class Compiling {
    public:
        explicit Compiling(CompileClock& clock) : clock_(clock) {
            const std::scoped_lock lock(clock_.mutex_);
            ++clock_.started_;
        }
        ~Compiling() {
            const std::scoped_lock lock(clock_.mutex_);
            if (++clock_.finished_ == clock_.started_) clock_.started_ = clock_.finished_ = 0;
        }
        Compiling(const Compiling&) = delete;
        Compiling& operator=(const Compiling&) = delete;

    private:
        CompileClock& clock_;
    };

    /// For the user. It is empty unless a program is being compiled.
    std::string describe_progress() const {
        const std::scoped_lock lock(mutex_);
        return started_ == 0 ? "" : fmt::format("compiling kernels for the cache, {} of {} done", finished_, started_);
    }

private:
    int started_ = 0, finished_ = 0;
    mutable std::mutex mutex_;
    double total_ms_ = 0;
    double covered_until_ms_ = 0;
};

}  // namespace rayscope

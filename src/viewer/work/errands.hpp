#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <string>

#include "viewer/background.hpp"

namespace rayscope::viewer {

/// How far an errand has come. Both threads use it.
struct ErrandStatus {
    std::atomic<const char*> phase = "";
    std::atomic<bool> is_cancelled = false;
};

/// Work on other threads, whose outcomes take effect on the window's. Destroying it waits for them.
class Errands {
public:
    /// A new errand cancels the running one of its kind.
    enum class Kind { scene, save, environment, kernels };
    using Outcome = std::function<void()>;
    using Failure = std::function<void(const std::exception&)>;

    ~Errands();

    /// `activity` says to the user what `work` is doing.
    void start(Kind kind, std::string activity, std::function<Outcome(ErrandStatus&)> work, Failure on_failure);

    /// Drops their outcomes; a driver or a file reader cannot be stopped halfway. A save is never cancelled.
    void cancel_all();
    void cancel(Kind kind);
    bool can_cancel() const;

    /// Returns whether any has ended.
    bool finish_due();

    bool is_running(Kind kind) const;
    bool is_empty() const { return errands_.empty(); }

    /// Of the newest; empty without one.
    std::string activity() const;

private:
    struct Errand {
        Kind kind = Kind::scene;
        std::string activity;
        Failure on_failure;
        ErrandStatus status;
        std::future<Outcome> outcome;
    };

    std::list<Errand> errands_;
};

}  // namespace rayscope::viewer

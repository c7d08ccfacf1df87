#include "viewer/work/errands.hpp"

#include <algorithm>

namespace rayscope::viewer {

Errands::~Errands() {
    cancel_all();
}

void Errands::start(Kind kind, std::string activity, std::function<Outcome(ErrandStatus&)> work, Failure on_failure) {
    cancel(kind);
    Errand& errand = errands_.emplace_back();
    errand.kind = kind;
    errand.activity = std::move(activity);
    errand.on_failure = std::move(on_failure);
    errand.outcome = in_background([task = std::move(work), &errand] { return task(errand.status); });
}

void Errands::cancel(Kind kind) {
    for (Errand& errand : errands_) {
        if (errand.kind == kind) errand.status.is_cancelled = true;
    }
}

void Errands::cancel_all() {
    for (Errand& errand : errands_) errand.status.is_cancelled = errand.kind != Kind::save;
}

bool Errands::can_cancel() const {
    return std::ranges::any_of(errands_,
                               [](const Errand& e) { return e.kind != Kind::save && !e.status.is_cancelled; });
}

bool Errands::finish_due() {
    const auto due = std::ranges::find_if(errands_, [](const Errand& errand) { return is_ready(errand.outcome); });
    if (due == errands_.end()) return false;
    std::future<Outcome> outcome = std::move(due->outcome);
    const Failure on_failure = due->status.is_cancelled ? nullptr : std::move(due->on_failure);
    errands_.erase(due);
    try {
        if (on_failure) outcome.get()();
    } catch (const std::exception& error) {
        on_failure(error);
    }
    return true;
}

bool Errands::is_running(Kind kind) const {
    return std::ranges::any_of(errands_, [&](const Errand& e) { return e.kind == kind && !e.status.is_cancelled; });
}

std::string Errands::activity() const {
    std::string newest;
    for (const Errand& errand : errands_) {
        if (!errand.status.is_cancelled) newest = errand.activity + errand.status.phase.load();
    }
    return newest;
}

}  // namespace rayscope::viewer

#pragma once

#include <string>

#include "core/stopwatch.hpp"

namespace rayscope {

/// A bar on standard error, if that is a terminal. It is gone with this object.
class ProgressBar {
public:
    explicit ProgressBar(std::string label);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(double share);

private:
    std::string label_;
    bool is_terminal_;
    Stopwatch clock_;
};

}  // namespace rayscope

#pragma once

#include "app/workbench.hpp"
#include "measure/ab.hpp"

namespace rayscope {

struct ViewOutcome {
    std::string name;
    std::vector<AbResult> runs;  ///< the experiment, and its repeats
    double seconds = 0;          ///< that the longest took
};

struct AbFindings {
    const Workbench& bench;
    std::array<std::string, 2> names;
    Sides sides;
    bool is_same_code = false;
    std::vector<ViewOutcome> views;
};

Report report_of(const AbFindings& findings);

/// The top level has the first view's outcome.
Json json_of(const AbFindings& findings);

}  // namespace rayscope

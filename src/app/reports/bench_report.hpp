#pragma once

#include "app/workbench.hpp"
#include "measure/bench.hpp"
#include "measure/statistics.hpp"

namespace rayscope {

struct BenchFindings {
    const Workbench& bench;
    BenchResult result;
    bool moves = false;  ///< whether the frames followed the scene's camera path or animation
    std::optional<Comparison> overhead;
};

Report report_of(const BenchFindings& findings);
Json json_of(const BenchFindings& findings);

}  // namespace rayscope

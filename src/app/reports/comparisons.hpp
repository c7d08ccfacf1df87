#pragma once

#include "app/output.hpp"
#include "measure/search.hpp"

/// How the outcomes of A/B tests are written.
namespace rayscope {

/// `ratio`, `interval` and `verdict`.
Json json_of(const Comparison& comparison);

/// Those of the frame, with `a_ms`, `b_ms`, `blocks` and `stages`.
Json json_of(const AbResult& result);

/// Its `strategy` too.
Json json_of(const Contender& contender);

/// A table and a plot. Each contender is named by how it differs from `base`.
void add_contenders(Report& report, const std::string& title, const Strategy& base,
                    std::span<const Contender> contenders);

}  // namespace rayscope

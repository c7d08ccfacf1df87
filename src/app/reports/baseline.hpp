#pragma once

#include "app/output.hpp"
#include "measure/statistics.hpp"

namespace rayscope {

/// The JSON of an earlier `bench`.
class Baseline {
public:
    /// Throws an Error if the file is something else.
    explicit Baseline(const std::filesystem::path& file);

    /// "KEY was A and is B", for each setting and property of the device in which `now` differs.
    std::vector<std::string> differences(const Json& now) const;

    /// The median frame of `now`, over the baseline's.
    Comparison compare(const Json& now, double margin) const;

private:
    Json then_;
};

}  // namespace rayscope

#pragma once

#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace rayscope::test {

/// The start of an environment in which tests/layer disguises the driver.
inline const std::string with_layer = "OPENCL_LAYERS='" RAYSCOPE_TEST_LAYER "' ";

struct Outcome {
    int status = -1;
    std::string out, err;
};

/// The real program, with no display, in a folder that holds card.toml: an orange card of 2 by 2, under a sky of 1.
class Program : public testing::Test {
protected:
    Program();

    /// Both are as a shell reads them.
    Outcome run(const std::string& arguments, const std::string& environment = "") const;

    /// Of a run that must succeed.
    nlohmann::json json_of(const std::string& arguments, const std::string& environment = "") const;

    /// Expects one line on standard error, which holds `cause`, and nothing else.
    void expect_refusal(const std::string& arguments, int status, const std::string& cause) const;

    TemporaryFolder folder;
};

}  // namespace rayscope::test

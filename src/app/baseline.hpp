#pragma once

#include "app/output.hpp"

namespace rayscope {

/// `--baseline` and `--margin`, which compare a run with the JSON of an earlier run of the same command.
class Baseline {
public:
    void declare(Arguments& arguments);

    /// Reads the file, if one was given. Throws an Error if `command` did not write it. With a `list`, the times are
    /// those of the named entries under that key.
    void read(std::string_view command, const std::string& list = "");

    /// The first release had no guiding, and its baselines do not mention it.
    bool is_from_before_guiding() const { return file_ && !then_.contains("guiding"); }

    /// Adds the comparison to a run's report and JSON. It warns of each setting in which the runs differ.
    ExitStatus judge(Report& report, Json& now) const;

private:
    std::vector<std::string> differences(const Json& now) const;

    /// Returns whether it is a regression. `subject` starts the sentence that says so.
    bool compare(const Json& then, Json& now, const std::string& subject, const Criteria& criteria,
                 Report& report) const;

    std::optional<std::filesystem::path> file_;
    double margin_ = 0.05;
    std::string list_;
    Json then_ = Json::object();
};

}  // namespace rayscope

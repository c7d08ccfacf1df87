#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace rayscope::viewer {

/// Notices when files are written, made or removed. A folder stands for all that is in it.
class FileWatch {
public:
    using Time = std::filesystem::file_time_type;

    /// What was written from `since` until now counts as a change.
    explicit FileWatch(std::vector<std::filesystem::path> paths = {}, Time since = Time::max());

    /// True once for a change, when two calls in a row have seen the same, so that a file is not read half written.
    bool has_changed();

    /// Whether a change has yet to be reported.
    bool is_behind() const { return look() != reported_; }

private:
    using Stamps = std::map<std::filesystem::path, std::pair<Time, uintmax_t>>;

    Stamps look() const;

    std::vector<std::filesystem::path> paths_;
    Stamps reported_, last_seen_;
};

}  // namespace rayscope::viewer

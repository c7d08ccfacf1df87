#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace rayscope::viewer {

/// Notices when files are written, made or removed. A folder stands for all that is in it.
class FileWatch {
public:
    explicit FileWatch(std::vector<std::filesystem::path> paths = {});

    /// True once for a change, when two calls in a row have seen the same, so that a file is not read half written.
    bool has_changed();

private:
    using Stamps = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, uintmax_t>>;

    Stamps look() const;

    std::vector<std::filesystem::path> paths_;
    Stamps reported_, last_seen_;
};

}  // namespace rayscope::viewer

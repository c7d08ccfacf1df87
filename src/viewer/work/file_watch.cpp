#include "viewer/work/file_watch.hpp"

#include <utility>

namespace rayscope::viewer {
namespace fs = std::filesystem;

FileWatch::FileWatch(std::vector<fs::path> paths, Time since)
    : paths_(std::move(paths)), reported_(look()), last_seen_(reported_) {
    std::erase_if(reported_, [&](const auto& file) {
        const Time written = file.second.first;
        return written >= since && written <= Time::clock::now();
    });
}

FileWatch::Stamps FileWatch::look() const {
    Stamps stamps;
    std::error_code missing;
    const auto stamp = [&](const fs::path& file) {
        if (is_regular_file(file, missing)) stamps[file] = {last_write_time(file, missing), file_size(file, missing)};
    };
    for (const fs::path& path : paths_) {
        stamp(path);
        for (fs::recursive_directory_iterator entry(path, missing), end; entry != end; entry.increment(missing)) {
            stamp(entry->path());
        }
    }
    return stamps;
}

bool FileWatch::has_changed() {
    const Stamps before = std::exchange(last_seen_, look());
    return before == last_seen_ && std::exchange(reported_, last_seen_) != last_seen_;
}

}  // namespace rayscope::viewer

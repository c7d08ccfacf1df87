#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <set>
#include <vector>

#include "scene/settings.hpp"

/// The names of the files that a job writes, and the threads that write them.
namespace rayscope {

/// One file of a picture.
struct Target {
    std::filesystem::path path;
    std::set<Layer> layers;  ///< that it holds
};

/// The names that `-o` gave. In each, a frame's number replaces the last run of # in the file's own name, or else goes
/// before its extension. {name} stands for the model's name, {folder} for that of its folder, and {layer} for each
/// layer in turn.
struct OutputNames {
    std::vector<std::filesystem::path> patterns;
    std::filesystem::path model;
    std::vector<std::filesystem::path> videos;  ///< each is made from the frames of one of the patterns

    std::vector<Target> targets(const std::set<Layer>& layers, std::optional<int> frame = {}) const;

    bool has_exr() const;

    /// Whether several layers can all be written.
    bool holds_all_layers() const;
};

/// Replaces only {name} and {folder}.
std::filesystem::path with_model_name(const std::filesystem::path& pattern, const std::filesystem::path& model);

/// Encodes and writes a file. It refers to nothing else, so any thread may call it at any time.
using PendingFile = std::function<void()>;

/// Writes files on other threads. The destructor waits for them.
class FileWriter {
public:
    explicit FileWriter(size_t max_tasks) : max_tasks_(max_tasks) {}

    /// As many tasks as there are cores, unless pictures of this size would then take much memory.
    static size_t tasks_for(ivec2 size);

    /// Both throw the error of a file that was added earlier and could not be written.
    void add(PendingFile file);
    void finish();

private:
    void wait_until_fewer_than(size_t count);

    size_t max_tasks_;
    std::deque<std::future<void>> tasks_;
};

}  // namespace rayscope

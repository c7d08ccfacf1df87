#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "app/output.hpp"

namespace rayscope {

/// The models of one `render` command: its SCENE arguments, `--models`, `--share` and `--overwrite`.
class ModelList {
public:
    void declare_scenes(Arguments& arguments);
    void declare(Arguments& arguments);

    /// Reads the file of `--models`. Throws a UsageError if no model is named.
    void read();

    /// Whether the command skips finished models and goes on after a bad one. Otherwise there is exactly one.
    bool is_list() const { return list_file_ || share_count_ > 0 || models_.size() > 1; }

    bool overwrites() const { return overwrites_; }
    const std::optional<std::filesystem::path>& file() const { return list_file_; }
    const std::vector<std::filesystem::path>& all() const { return models_; }
    std::vector<std::filesystem::path> own_share() const;
    std::vector<std::filesystem::path> in_folder(const std::filesystem::path& folder) const;

    /// Throws a UsageError if two of the models would get the same name from this pattern of an option.
    void check_names(std::string_view option, const std::filesystem::path& pattern) const;

private:
    std::vector<std::filesystem::path> models_;
    std::optional<std::filesystem::path> list_file_;
    size_t share_ = 0, share_count_ = 0;
    bool overwrites_ = false;
};

/// Tells the user of each model as it ends, and sums up.
class ListReport {
public:
    explicit ListReport(const Output& output) : output_(output) {}

    void add_rendered(const std::filesystem::path& model, const std::string& text, const Json& json);
    void add_skipped(const std::filesystem::path& model);
    void add_failed(const std::filesystem::path& model, const std::string& cause);

    ExitStatus finish(bool was_stopped) const;

private:
    Json& add(const std::filesystem::path& model, const char* status);

    const Output& output_;
    Json models_ = Json::array();
    std::map<std::string, size_t> counts_{{"rendered", 0}, {"skipped", 0}, {"failed", 0}};
};

}  // namespace rayscope

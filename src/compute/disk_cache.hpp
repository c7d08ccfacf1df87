#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace rayscope {

/// 32 hexadecimal digits that stand for `bytes`.
std::string digest(std::string_view bytes);

/// Results that are slow to make, by a key that holds all they depend on. A damaged or read-only cache only costs
/// time, and processes may share one.
class DiskCache {
public:
    /// In $XDG_CACHE_HOME/rayscope or ~/.cache/rayscope.
    DiskCache();
    explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view bytes) const;

private:
    std::optional<std::filesystem::path> folder_;
};

}  // namespace rayscope

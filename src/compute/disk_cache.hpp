#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace rayscope {

/// A hash of `bytes`, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

/// Stores results that are slow to make, under a key that holds everything they depend on. A cache that is damaged or
/// read-only only costs time, and several processes may share one.
class DiskCache {
public:
    /// Uses $XDG_CACHE_HOME/rayscope or ~/.cache/rayscope.
    DiskCache();
    explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    bool has(std::string_view key) const;
    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view bytes) const;

private:
    std::optional<std::filesystem::path> folder_;
};

}  // namespace rayscope

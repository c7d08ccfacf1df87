#include "compute/disk_cache.hpp"

#include <xxhash.h>

#include <cstdlib>

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

constexpr size_t digest_length = 32;

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::filesystem::path default_folder() {
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return std::string(cache) + "/rayscope";
    if (const char* home = std::getenv("HOME"); home && *home) return std::string(home) + "/.cache/rayscope";
    return {};
}

}  // namespace

DiskCache::DiskCache() : folder_(default_folder()) {}

std::optional<std::string> DiskCache::find(std::string_view key) const {
    if (folder_.empty()) return std::nullopt;
    try {
        const std::string entry = read_file(folder_ / digest(key));
        std::string bytes = entry.substr(std::min(digest_length, entry.size()));
        if (entry.starts_with(digest(bytes))) return bytes;
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void DiskCache::store(std::string_view key, std::string_view bytes) const {
    if (folder_.empty()) return;
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    try {
        write_file(folder_ / digest(key), digest(bytes).append(bytes));
    } catch (const Error&) {
        return;
    }
}

}  // namespace rayscope

#include "compute/disk_cache.hpp"

#include <xxhash.h>

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

constexpr size_t digest_length = 32;

}  // namespace

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

DiskCache::DiskCache() : folder_(cache_folder()) {}

bool DiskCache::has(std::string_view key) const {
    std::error_code ignored;
    return folder_ && exists(*folder_ / digest(key), ignored);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
    if (!folder_) return std::nullopt;
    try {
        const std::string entry = read_file(*folder_ / digest(key));
        std::string bytes = entry.substr(std::min(digest_length, entry.size()));
        if (entry.starts_with(digest(bytes))) return bytes;
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void DiskCache::store(std::string_view key, std::string_view bytes) const {
    if (!folder_) return;
    try {
        write_file_and_folders(*folder_ / digest(key), digest(bytes).append(bytes));
    } catch (const Error&) {
        return;
    }
}

}  // namespace rayscope

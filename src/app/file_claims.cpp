#include "app/file_claims.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {

void FileClaims::read(std::string_view role, std::span<const std::filesystem::path> files) {
    for (const std::filesystem::path& file : files) add(file, {role, false});
}

void FileClaims::write(std::string_view role, const std::filesystem::path& file) {
    check_writable(file);
    add(file, {role, true});
}

void FileClaims::add(const std::filesystem::path& file, Claim claim) {
    std::error_code unreachable;
    const std::filesystem::path place = weakly_canonical(absolute(file, unreachable), unreachable);
    if (unreachable || is_other(place, unreachable)) return;
    const auto [entry, is_new] = claims_.try_emplace(place, claim);
    const Claim earlier = entry->second;
    if (is_new || !(earlier.writes || claim.writes)) return;
    throw UsageError("{} is both {} and {}, and one would replace the other", file.string(), earlier.role, claim.role);
}

}  // namespace rayscope

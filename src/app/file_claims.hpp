#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string_view>

namespace rayscope {

/// The files of one command. It finds, before the work, an output that cannot be written or would replace another file.
class FileClaims {
public:
    /// `role`, such as "--json", is for messages, and outlives this.
    void read(std::string_view role, std::span<const std::filesystem::path> files);
    void write(std::string_view role, const std::filesystem::path& file);

private:
    struct Claim {
        std::string_view role;
        bool writes;
    };

    void add(const std::filesystem::path& file, Claim claim);

    std::map<std::filesystem::path, Claim> claims_;
};

}  // namespace rayscope

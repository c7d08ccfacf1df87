#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace rayscope {

/// File contents by relative path.
using TextFiles = std::map<std::string, std::string>;

/// The file's bytes. Throws an Error that names the file and the cause.
std::string read_file(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that a failure leaves what was there.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws the Error that write_file would, before the work that makes the bytes.
void check_writable(const std::filesystem::path& path);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

}  // namespace rayscope

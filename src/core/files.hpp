#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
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

/// As write_file, and makes the folders above the file first.
void write_file_and_folders(const std::filesystem::path& path, std::string_view bytes);

/// A file of rayscope's settings, and its folder for what can be made again, by the XDG conventions. Both need a home.
std::optional<std::filesystem::path> config_file(const std::filesystem::path& name);
std::optional<std::filesystem::path> cache_folder();

/// The first of `numbered(1)`, `numbered(2)` and so on at which there is nothing yet.
std::filesystem::path first_unused(const std::function<std::filesystem::path(int)>& numbered);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

}  // namespace rayscope

#pragma once

#include <filesystem>
#include <span>
#include <string>

/// NumPy's files, of float32 matrices in C order.
namespace rayscope {

/// The bytes of the rows. Throws an Error unless each has `columns`.
std::string read_npy(const std::filesystem::path& path, size_t columns);

void write_npy(const std::filesystem::path& path, std::span<const std::byte> rows, size_t columns);

}  // namespace rayscope

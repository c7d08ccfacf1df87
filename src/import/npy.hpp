#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace rayscope {

/// The array of a NumPy file, in C order.
struct NpyArray {
    std::string type;  ///< as NumPy writes it, such as "<f4"
    std::vector<size_t> shape;
    std::string bytes;
};

/// Throws an Error that names the file and the cause.
NpyArray read_npy(const std::filesystem::path& path);

/// Writes a matrix of floats.
void write_npy(const std::filesystem::path& path, std::span<const std::byte> rows, size_t columns);

}  // namespace rayscope

#include "app/npy.hpp"

#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/files.hpp"

namespace rayscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

}  // namespace

std::string read_npy(const std::filesystem::path& path, size_t columns) {
    std::string bytes = read_file(path);
    if (!bytes.starts_with(magic) || bytes.size() < 12) throw Error("{}: it is not a NumPy .npy file", path.string());
    const size_t header_start = bytes[6] == 1 ? 10 : 12;
    uint32_t header_size = 0;
    std::memcpy(&header_size, &bytes[8], header_start - 8);
    std::string header = bytes.substr(header_start, header_size);
    bytes.erase(0, header_start + header_size);
    std::erase(header, ' ');

    const auto says = [&](std::string_view text) { return header.find(text) != std::string::npos; };
    if (!says("'descr':'<f4'")) throw Error("{}: its numbers are not little-endian float32", path.string());
    if (!says("'fortran_order':False")) throw Error("{}: it is not in C order", path.string());
    constexpr std::string_view key = "'shape':(";
    const std::string shape = says(key) ? header.substr(header.find(key) + key.size()) : "";
    size_t rows = 0;
    const std::string_view rest = std::from_chars(shape.data(), shape.data() + shape.size(), rows).ptr;
    if (!rest.starts_with(fmt::format(",{})", columns)))
        throw Error("{}: its shape is not N x {}", path.string(), columns);
    if (const size_t found = bytes.size() / (columns * sizeof(float)); found < rows) {
        throw Error("{}: it is cut off after {} of its {} rows", path.string(), found, rows);
    }
    bytes.resize(rows * columns * sizeof(float));
    return bytes;
}

void write_npy(const std::filesystem::path& path, std::span<const std::byte> rows, size_t columns) {
    // The format wants the data to start at a multiple of 64 bytes.
    constexpr char header_size = 128 - 10;
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                           rows.size() / (columns * sizeof(float)), columns);
    std::string bytes =
        std::string(magic) + std::string{1, 0, header_size, 0} + fmt::format("{:<{}}\n", header, header_size - 1);
    bytes.append(reinterpret_cast<const char*>(rows.data()), rows.size());
    write_file(path, bytes);
}

}  // namespace rayscope

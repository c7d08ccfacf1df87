#include "import/npy.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"
#include "import/reader.hpp"

namespace rayscope {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// The text of a header between `start` and the next `end`.
std::string npy_field(const std::string& header, std::string_view start, char end) {
    const size_t at = header.find(start);
    if (at == header.npos) throw Error("it is not an array of plain numbers");
    return header.substr(at + start.size(), header.find(end, at + start.size()) - at - start.size());
}

NpyArray parse_npy(std::string bytes) {
    if (!bytes.starts_with(npy_magic) || bytes.size() < 12) throw Error("it is not a NumPy .npy file");
    const size_t header_start = bytes[6] == 1 ? 10 : 12;
    uint32_t header_size = 0;
    std::memcpy(&header_size, &bytes[8], header_start - 8);
    std::string header = bytes.substr(header_start, header_size);
    bytes.erase(0, header_start + header_size);
    std::erase(header, ' ');

    NpyArray array{npy_field(header, "'descr':'", '\'')};
    if (array.type.size() != 3 || array.type[2] < '1' || array.type[2] > '8')
        throw Error("it is not an array of plain numbers");
    if (npy_field(header, "'fortran_order':", ',') != "False")
        throw Error("it is not in C order; numpy.ascontiguousarray gives that");
    // A double cannot overflow here, and is exact for any size that the file can have.
    double row_bytes = array.type[2] - '0';
    for (const std::string& side : split(npy_field(header, "'shape':(", ')'), ',')) {
        if (side.empty()) continue;
        array.shape.push_back(parse_integer(side, 0, int64_t{1} << 48));
        if (array.shape.size() > 1) row_bytes *= static_cast<double>(array.shape.back());
    }
    const size_t rows = array.shape.empty() ? 1 : array.shape[0];
    const double wanted = row_bytes * static_cast<double>(rows), found = static_cast<double>(bytes.size());
    if (!(wanted <= found))
        throw Error("it is cut off after {:.0f} of its {} rows", std::floor(found / row_bytes), rows);
    bytes.resize(static_cast<size_t>(wanted));
    array.bytes = std::move(bytes);
    return array;
}

}  // namespace

NpyArray read_npy(const std::filesystem::path& path) {
    std::string bytes = read_file(path);
    NpyArray array;
    import::with_file_in_errors(path, [&] { array = parse_npy(std::move(bytes)); });
    return array;
}

void write_npy(const std::filesystem::path& path, std::span<const std::byte> rows, size_t columns) {
    // The format wants the data to start at a multiple of 64 bytes.
    constexpr char header_size = 128 - 10;
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                           rows.size() / (columns * sizeof(float)), columns);
    std::string bytes =
        std::string(npy_magic) + std::string{1, 0, header_size, 0} + fmt::format("{:<{}}\n", header, header_size - 1);
    bytes.append(reinterpret_cast<const char*>(rows.data()), rows.size());
    write_file(path, bytes);
}

}  // namespace rayscope

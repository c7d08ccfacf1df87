#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "compare/types.hpp"
#include "compute/queue.hpp"
#include "core/math.hpp"

/// The file that `rayscope compare` reads. docs/compare.md describes its format.
namespace rayscope::compare {

inline constexpr size_t max_variants = 256, max_launches = 8;

struct RandomFill {
    Number low = 0, high = 1;
};

struct IndexFill {};

/// A buffer or an image.
struct Array {
    std::string name;
    std::string place;  ///< "FILE:LINE", for messages
    ElementType type;
    size_t count = 0;
    std::optional<ivec2> image_size;

    /// A list of numbers is repeated until the array is full. Bytes are the whole contents, from a file.
    std::variant<std::vector<Number>, RandomFill, IndexFill, std::vector<std::byte>> fill = std::vector<Number>{0};

    bool is_output = false;
    double tolerance = 0;

    size_t bytes() const { return count * type.bytes(); }
    size_t numbers() const { return count * type.width; }

    /// Makes what the array holds at the start. It is the same on every run of the program.
    std::vector<std::byte> contents() const;
};

struct Argument {
    enum class Kind { array, local, value } kind = Kind::value;
    size_t array = 0;  ///< an index into ExperimentFile::arrays
    size_t local_bytes = 0;
    std::string value;
    std::optional<ElementType> value_type;  ///< it is empty for a struct

    bool operator==(const Argument&) const = default;
};

struct Launch {
    ProgramSource source;
    std::string kernel;
    Range range;
    std::vector<Argument> arguments;

    bool operator==(const Launch&) const = default;
};

/// Work that the host could do once, but that a variant does again for each frame.
enum class Repeated { nothing, arguments, kernel, context, context_reference };

struct Variant {
    std::string name;
    std::string place;
    std::vector<Launch> launches;
    std::vector<size_t> uploads, downloads;  ///< the arrays that each frame transfers
    bool is_blocking = false;                ///< whether the host waits for each transfer
    bool is_pinned = false;                  ///< whether the transfers use page-locked memory
    Repeated repeated = Repeated::nothing;
    bool is_checked = true;
    double bytes = 0, items = 0;  ///< that a frame processes

    auto work() const { return std::tie(launches, uploads, downloads, is_blocking, is_pinned, repeated); }
};

struct ExperimentFile {
    std::vector<Array> arrays;
    std::vector<Variant> variants;             ///< with one for each combination of a sweep
    std::vector<std::filesystem::path> files;  ///< that were read
};

/// Throws an Error that names the file, the line and the cause.
ExperimentFile read_experiment_file(const std::filesystem::path& path);

}  // namespace rayscope::compare

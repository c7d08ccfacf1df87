#pragma once

#include <span>
#include <vector>

#include "import/text.hpp"

/// Reads the header and the records of a PLY file, without interpreting what they mean.
namespace rayscope::import::ply {

enum class Type { int8, uint8, int16, uint16, int32, uint32, float32, float64 };

struct Property {
    std::string name;
    Type type = Type::float32;
    std::optional<Type> length_type;  ///< present only for a list
};

struct Element {
    std::string name;
    size_t count = 0;
    std::vector<Property> properties;

    /// Returns the index of the first property that has one of the names.
    std::optional<size_t> find(std::initializer_list<std::string_view> names) const;
};

/// One item of an element. For each property it holds one value, or a list of values.
class Record {
public:
    std::span<const double> operator[](size_t property) const {
        return {values_.data() + starts_[property], values_.data() + starts_[property + 1]};
    }

private:
    friend class Items;

    std::vector<double> values_;
    std::vector<size_t> starts_;
};

enum class Encoding { ascii, little_endian, big_endian };

/// Reads consecutive items of one element.
class Items {
public:
    Items(Encoding encoding, const Lines& lines, std::string_view bytes)
        : encoding_(encoding), lines_(lines.rest(), lines.count()), bytes_(bytes) {}

    /// Another reader at the same place, without this one's buffers.
    Items fork() const { return {encoding_, lines_, bytes_}; }

    /// The record is valid until the next call.
    const Record& next(const Element& element);

    /// Passes over items, and finds out only where they end.
    void skip(const Element& element, size_t count);

    /// Whether anything but white space follows the items read so far.
    bool has_more() const;

private:
    Words next_line(const Element& element);
    const char* take_bytes(size_t count);
    double next_binary(Type type);

    Encoding encoding_;
    Lines lines_;
    std::string_view bytes_;
    Record record_;
};

/// Some of an element's items, from `begin` to `end`.
struct Chunk {
    size_t begin = 0, end = 0;
    Items items;
};

class File {
public:
    /// Reads the header, and refuses one that promises more than the file can hold.
    explicit File(std::string_view bytes);

    /// Divides the next element's items into chunks, which can be read in parallel.
    std::vector<Chunk> take(const Element& element);

    bool has_more() const { return rest_->has_more(); }

    std::vector<Element> elements;
    std::vector<std::string> texture_files;

private:
    void read_header_line(const std::string& key, Words& words);

    std::optional<Encoding> encoding_;
    std::optional<Items> rest_;
};

}  // namespace rayscope::import::ply

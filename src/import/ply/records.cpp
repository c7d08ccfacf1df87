#include "import/ply/records.hpp"

#include "import/reader.hpp"

namespace rayscope::import::ply {
namespace {

Type read_type(Words& words) {
    static constexpr std::string_view names[] = {"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                                 "float", "double", "int8",    "uint8",  "int16", "uint16",
                                                 "int32", "uint32", "float32", "float64"};
    const std::string name = words.keyword();
    const auto index = find_name(names, name);
    if (!index) words.fail("\"{}\" is not a type of PLY", printable(name));
    return static_cast<Type>(*index % 8);
}

size_t size_of(Type type) {
    static constexpr size_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[static_cast<size_t>(type)];
}

bool is_count(double value) {
    return value >= 0 && value <= UINT32_MAX && value == static_cast<uint32_t>(value);
}

[[noreturn]] void refuse_length(const Property& property, double length) {
    throw Error("a list {} has the length {}", printable(property.name), length);
}

inline size_t list_length(const Property& property, double length) {
    if (!is_count(length)) refuse_length(property, length);
    return static_cast<uint32_t>(length);
}

template <class Value>
Value decoded(const char* bytes, Encoding encoding) {
    auto copy = read_as<std::array<char, sizeof(Value)>>(bytes);
    if (encoding == Encoding::big_endian) std::ranges::reverse(copy);
    return std::bit_cast<Value>(copy);
}

}  // namespace

std::optional<size_t> Element::find(std::initializer_list<std::string_view> names) const {
    const auto found = std::ranges::find_first_of(properties, names, {}, &Property::name);
    if (found == properties.end()) return std::nullopt;
    return found - properties.begin();
}

File::File(std::string_view bytes) {
    Lines lines(bytes);
    auto words = lines.next();
    if (!words || words->keyword() != "ply") throw Error("not a PLY file: it does not start with \"ply\"");
    while (true) {
        words = lines.next();
        if (!words) throw Error("the file is cut short, inside its header");
        const std::string key = words->keyword();
        words->expect_ascii(key);
        if (key == "end_header") break;
        read_header_line(key, *words);
    }
    if (!encoding_) throw Error("the header has no format line");
    rest_.emplace(*encoding_, lines, lines.rest());

    size_t min_size = 0;
    for (const Element& element : elements) {
        if (element.count > 0 && element.properties.empty()) throw Error("element {} has no properties", element.name);
        for (const Property& property : element.properties) {
            const bool text = encoding_ == Encoding::ascii;
            min_size += element.count * (text ? 2 : size_of(property.length_type.value_or(property.type)));
        }
        if (min_size > lines.rest().size() + 1) {
            throw Error("the file is cut short: it cannot hold {} of element {}", element.count, element.name);
        }
    }
}

void File::read_header_line(const std::string& key, Words& words) {
    if (key == "format") {
        static constexpr std::string_view names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
        const auto index = find_name(names, words.keyword());
        if (!index) words.fail("the format must be {}", list_names(names));
        encoding_ = static_cast<Encoding>(*index);
    } else if (key == "element") {
        const std::string name = printable(words.keyword());
        const double count = words.number();
        if (!is_count(count)) words.fail("the count of element {} is out of range", name);
        elements.push_back({name, static_cast<size_t>(count)});
    } else if (key == "property") {
        if (elements.empty()) words.fail("a property comes before any element");
        Property& property = elements.back().properties.emplace_back();
        if (words.peek() == "list") {
            words.next();
            property.length_type = read_type(words);
        }
        property.type = read_type(words);
        property.name = words.keyword();
    } else if (key == "comment" && words.keyword() == "texturefile") {
        texture_files.emplace_back(words.name());
    }
}

std::vector<Chunk> File::take(const Element& element) {
    constexpr size_t items_per_chunk = 1 << 15;
    std::vector<Chunk> chunks;
    for (size_t begin = 0; begin < element.count; begin += items_per_chunk) {
        chunks.push_back({begin, std::min(begin + items_per_chunk, element.count), rest_->fork()});
        rest_->skip(element, chunks.back().end - begin);
    }
    return chunks;
}

bool Items::has_more() const {
    const std::string_view rest = encoding_ == Encoding::ascii ? lines_.rest() : bytes_;
    return rest.find_first_not_of(" \t\r\n") != std::string_view::npos;
}

Words Items::next_line(const Element& element) {
    const std::optional<Words> words = lines_.next();
    if (!words) throw Error("the file is cut short, in element {}", element.name);
    return *words;
}

inline const char* Items::take_bytes(size_t count) {
    if (bytes_.size() < count) throw Error("the file is cut short");
    bytes_.remove_prefix(count);
    return bytes_.data() - count;
}

inline double Items::next_binary(Type type) {
    switch (type) {
        case Type::int8:
            return read_as<int8_t>(take_bytes(1));
        case Type::uint8:
            return read_as<uint8_t>(take_bytes(1));
        case Type::int16:
            return decoded<int16_t>(take_bytes(2), encoding_);
        case Type::uint16:
            return decoded<uint16_t>(take_bytes(2), encoding_);
        case Type::int32:
            return decoded<int32_t>(take_bytes(4), encoding_);
        case Type::uint32:
            return decoded<uint32_t>(take_bytes(4), encoding_);
        case Type::float32:
            return decoded<float>(take_bytes(4), encoding_);
        default:
            return decoded<double>(take_bytes(8), encoding_);
    }
}

void Items::skip(const Element& element, size_t count) {
    for (; encoding_ == Encoding::ascii && count > 0; --count) next_line(element);
    std::vector<size_t> length_bytes;
    while (count > 0) {
        const char* first = bytes_.data();
        length_bytes.clear();
        for (const Property& property : element.properties) {
            const size_t start = bytes_.data() - first;
            const size_t length = property.length_type ? list_length(property, next_binary(*property.length_type)) : 1;
            for (size_t at = start; first + at < bytes_.data(); ++at) length_bytes.push_back(at);
            take_bytes(length * size_of(property.type));
        }
        // Usually the following items have lists of the same lengths, and so the same size.
        const size_t size = bytes_.data() - first;
        const auto is_same = [&](size_t at) { return bytes_[at] == first[at]; };
        for (--count; count > 0 && bytes_.size() >= size && std::ranges::all_of(length_bytes, is_same); --count) {
            bytes_.remove_prefix(size);
        }
    }
}

const Record& Items::next(const Element& element) {
    record_.values_.clear();
    record_.starts_.resize(element.properties.size() + 1);
    const auto read = [&](auto next_value) {
        for (size_t i = 0; i < element.properties.size(); ++i) {
            const Property& property = element.properties[i];
            const size_t length = property.length_type ? list_length(property, next_value(*property.length_type)) : 1;
            for (size_t j = 0; j < length; ++j) record_.values_.push_back(next_value(property.type));
            record_.starts_[i + 1] = record_.values_.size();
        }
    };
    if (encoding_ == Encoding::ascii) {
        Words words = next_line(element);
        read([&](Type) { return words.number(); });
        words.expect_end();
    } else {
        read([&](Type type) { return next_binary(type); });
    }
    return record_;
}

}  // namespace rayscope::import::ply

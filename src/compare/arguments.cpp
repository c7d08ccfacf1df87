// Reads a kernel's arguments, and the numbers in them.

#include <cmath>

#include "compare/sections.hpp"
#include "core/parse.hpp"
#include "import/text.hpp"

namespace rayscope::compare {
namespace {

/// No device takes more bytes by value.
constexpr size_t max_value_bytes = 1 << 16;

Number read_factor(std::string_view word, const Value& value, const Parameters& parameters) {
    if (const auto found = parameters.find(std::string(word)); found != parameters.end())
        return found->second.wide_number();
    if (const auto number = import::parse_number(word)) return *number;
    value.fail(fmt::format("has \"{}\", which is neither a number nor a name of the variant's sweep", word));
}

struct Packed {
    std::string bytes;
    size_t alignment = 1;
    std::optional<ElementType> type;  ///< it is empty for a struct or an array
};

void pad(std::string& bytes, size_t alignment) {
    bytes.resize(divide_up(bytes.size(), alignment) * alignment);
}

/// One number fills a whole vector. More numbers than a vector has make an array.
Packed pack_numbers(const Value& value, ElementType type, const Parameters& parameters) {
    std::vector<Value> items = items_of(value, 1, max_value_bytes);
    if (!value.is_list()) items.resize(type.width, value);
    if (items.size() % type.width != 0)
        value.fail(fmt::format("has {} numbers, and needs {}", items.size(), type.width));
    Packed packed{std::string(items.size() / type.width * type.bytes(), 0), type.bytes()};
    if (items.size() == type.width) packed.type = type;
    for (size_t i = 0; i < items.size(); ++i) {
        type.scalar->store(read_number_of_type(items[i], *type.scalar, parameters),
                           reinterpret_cast<std::byte*>(&packed.bytes[type.offset_of(i)]));
    }
    return packed;
}

/// The key and the value of a table such as { float = 2 }.
std::pair<std::string, Value> only_entry(const Value& value) {
    if (value.is_table()) {
        if (const auto entries = entries_of(value); entries.size() == 1) return entries[0];
    }
    value.fail("must give one type and its value, as in { float = 2 }");
}

/// A struct is laid out as OpenCL C does it: each member is aligned to its size, and the whole to its largest member's.
Packed pack(const Value& typed, const Parameters& parameters) {
    const auto [name, value] = only_entry(typed);
    if (const auto type = find_type(name)) return pack_numbers(value, *type, parameters);
    if (name != "struct") value.fail("is not a type; use struct, or a type of OpenCL C such as int or float4");
    Packed whole;
    for (const Value& item : value.list(1, max_value_bytes)) {
        const Packed member = pack(item, parameters);
        pad(whole.bytes, member.alignment);
        whole.bytes += member.bytes;
        whole.alignment = std::max(whole.alignment, member.alignment);
    }
    pad(whole.bytes, whole.alignment);
    return whole;
}

Number read_number(const Value& value, const Parameters& parameters) {
    if (!value.is_text()) return value.wide_number();
    Number sum = 0;
    for (const std::string& term : split(value.text(), '+')) {
        const std::string text = "*" + term;
        Number product = 1;
        for (size_t at = 0, end = 0; at != text.npos; at = end) {
            end = text.find_first_of("*/", at + 1);
            const std::string_view word = import::trimmed(std::string_view(text).substr(at + 1, end - at - 1));
            const Number factor = read_factor(word, value, parameters);
            product = text[at] == '*' ? product * factor : product / factor;
        }
        sum += product;
    }
    return sum;
}

}  // namespace

Number read_number_of_type(const Value& value, const ScalarType& type, const Parameters& parameters) {
    const Number number = read_number(value, parameters);
    if (!type.can_hold(number)) value.fail(fmt::format("is {}, which the type {} cannot hold", number, type.name));
    return number;
}

size_t read_size(const Value& value, size_t least, const Parameters& parameters) {
    const Number number = read_number(value, parameters);
    if (!(number >= least && number <= import::max_number && number == std::trunc(number)))
        value.fail(fmt::format("is {}, and must be a whole number from {} to {:g}", number, least, import::max_number));
    return static_cast<size_t>(number);
}

std::vector<Value> items_of(const Value& value, size_t least, size_t most) {
    return value.is_list() ? value.list(least, most) : std::vector{value};
}

std::vector<std::pair<std::string, Value>> entries_of(const Value& value) {
    std::vector<std::pair<std::string, Value>> entries;
    value.read_table([&](Table& table) { entries = table.entries(); });
    return entries;
}

Argument read_argument(const Value& value, const Parameters& parameters, const Reading& reading) {
    if (value.is_text()) return {.kind = Argument::Kind::array, .array = find_array(value, reading)};
    if (const auto [name, bytes] = only_entry(value); name == "local")
        return {.kind = Argument::Kind::local, .local_bytes = read_size(bytes, 1, parameters)};
    Packed packed = pack(value, parameters);
    return {.value = std::move(packed.bytes), .value_type = packed.type};
}

}  // namespace rayscope::compare

#include "core/parse.hpp"

#include <charconv>

namespace rayscope {
namespace {

bool is_first_word(const std::string& text, std::string_view first, std::string_view second) {
    if (text != first && text != second) throw Error("expected {} or {}, not \"{}\"", first, second, text);
    return text == first;
}

template <class Number>
Number parse(const std::string& text, Number min, Number max, std::string_view kind) {
    Number value{};
    const char* end = text.data() + text.size();
    const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
    const auto [stop, failure] = std::from_chars(text.data() + has_plus, end, value);
    if (failure != std::errc() || stop != end || !(value >= min && value <= max)) {
        throw Error("expected {} from {} to {}, not \"{}\"", kind, min, max, text);
    }
    return value;
}

}  // namespace

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> fields(1);
    for (const char letter : text) {
        if (letter == separator) {
            fields.emplace_back();
        } else if (letter != ' ' || !fields.back().empty()) {
            fields.back() += letter;
        }
    }
    return fields;
}

std::vector<std::string> split_like(const std::string& text, char separator, std::string_view form) {
    std::vector<std::string> fields = split(text, separator);
    if (fields.size() != split(std::string(form), separator).size()) throw Error("expected {}, not \"{}\"", form, text);
    return fields;
}

double parse_number(const std::string& text, double min, double max) {
    return parse(text, min, max, "a number");
}

int64_t parse_integer(const std::string& text, int64_t min, int64_t max) {
    return parse(text, min, max, "a whole number");
}

std::pair<int64_t, int64_t> parse_range(const std::string& text, int64_t max) {
    const std::vector<std::string> fields = split(text, '-');
    if (fields.size() > 2 || fields[0].empty()) throw Error("expected FIRST-LAST, not \"{}\"", text);
    const int64_t first = parse_integer(fields[0], 0, max);
    return {first, parse_integer(fields.back(), first, max)};
}

bool parse_yes_or_no(const std::string& text) {
    return is_first_word(text, "yes", "no");
}

bool parse_on_or_off(const std::string& text) {
    return is_first_word(text, "on", "off");
}

}  // namespace rayscope

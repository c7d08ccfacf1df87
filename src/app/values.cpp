#include "app/values.hpp"

#include <charconv>

#include "scene/scene.hpp"

namespace rayscope {
namespace {

template <class Number>
Number parse(const std::string& text, Number least, Number most, std::string_view kind) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto [stop, failure] = std::from_chars(text.data() + text.starts_with('+'), end, value);
    if (failure != std::errc() || stop != end || !(value >= least && value <= most)) {
        throw Error("expected {} from {} to {}, not \"{}\"", kind, least, most, text);
    }
    return value;
}

std::vector<std::string> fields_of(const std::string& text, char separator, std::string_view form) {
    std::vector<std::string> fields = split(text, separator);
    if (fields.size() != split(std::string(form), separator).size()) throw Error("expected {}, not \"{}\"", form, text);
    return fields;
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

double parse_number(const std::string& text, double least, double most) {
    return parse(text, least, most, "a number");
}

int64_t parse_integer(const std::string& text, int64_t least, int64_t most) {
    return parse(text, least, most, "a whole number");
}

std::pair<int64_t, int64_t> parse_range(const std::string& text, int64_t most) {
    const std::vector<std::string> fields = split(text, '-');
    if (fields.size() > 2 || fields[0].empty()) throw Error("expected FIRST-LAST, not \"{}\"", text);
    const int64_t first = parse_integer(fields[0], 0, most);
    return {first, parse_integer(fields.back(), first, most)};
}

bool parse_yes_or_no(const std::string& text) {
    if (text != "yes" && text != "no") throw Error("expected yes or no, not \"{}\"", text);
    return text == "yes";
}

vec3 parse_vector(const std::string& text) {
    const auto fields = fields_of(text, ',', "X,Y,Z");
    const auto at = [&](size_t i) { return parse(fields[i], -max_coordinate, max_coordinate, "a number"); };
    return {at(0), at(1), at(2)};
}

ivec2 parse_size(const std::string& text) {
    const auto fields = fields_of(text, 'x', "WxH");
    return {parse_integer(fields[0], 1, max_image_side), parse_integer(fields[1], 1, max_image_side)};
}

Region parse_region(const std::string& text) {
    const auto fields = fields_of(text, ',', "X,Y,W,H");
    const auto at = [&](size_t i, int least) { return parse_integer(fields[i], least, max_image_side); };
    return {{at(0, 0), at(1, 0)}, {at(2, 1), at(3, 1)}};
}

}  // namespace rayscope

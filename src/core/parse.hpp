#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/math.hpp"
#include "core/names.hpp"

/// Parses short values, as they are written in options and in the headers of files. Each function throws an Error that
/// says what it expected.
namespace rayscope {

/// Spaces at the start of a field are dropped.
std::vector<std::string> split(const std::string& text, char separator);

/// Splits `text` into as many fields as `form` has, such as "X,Y,Z".
std::vector<std::string> split_like(const std::string& text, char separator, std::string_view form);

double parse_number(const std::string& text, double min, double max);
int64_t parse_integer(const std::string& text, int64_t min, int64_t max);

/// Parses FIRST-LAST, or one number that stands for both.
std::pair<int64_t, int64_t> parse_range(const std::string& text, int64_t max);

bool parse_yes_or_no(const std::string& text);
bool parse_on_or_off(const std::string& text);

template <class Enum>
Enum parse_name(const std::string& text) {
    if (const auto value = from_name<Enum>(text)) return *value;
    throw Error("expected {}, not \"{}\"", list_names(names_of(Enum{})), text);
}

}  // namespace rayscope

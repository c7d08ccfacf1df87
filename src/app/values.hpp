#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/names.hpp"
#include "render/view.hpp"

/// The values of options. Each throws an Error that says what was expected.
namespace rayscope {

std::vector<std::string> split(const std::string& text, char separator);

double parse_number(const std::string& text, double least, double most);
int64_t parse_integer(const std::string& text, int64_t least, int64_t most);

/// FIRST-LAST, or one number for both.
std::pair<int64_t, int64_t> parse_range(const std::string& text, int64_t most);

bool parse_yes_or_no(const std::string& text);

/// X,Y,Z
vec3 parse_vector(const std::string& text);

/// WxH
ivec2 parse_size(const std::string& text);

/// X,Y,W,H
Region parse_region(const std::string& text);

template <class Enum>
Enum parse_name(const std::string& text) {
    if (const auto value = from_name<Enum>(text)) return *value;
    throw Error("expected {}, not \"{}\"", list_names(names_of(Enum{})), text);
}

}  // namespace rayscope

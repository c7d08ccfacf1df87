#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/escape.hpp"

/// The names by which users choose things. An enum gets names by declaring `Names names_of(Enum)`, which lists them in
/// the order of its values.
namespace rayscope {

using Names = std::span<const std::string_view>;

/// Changes only the letters of ASCII, whatever the locale.
inline std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return text;
}

inline std::optional<size_t> find_name(Names names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
}

/// Formats the names for a message, as in "a, b or c".
inline std::string list_names(Names names) {
    std::string list;
    for (size_t i = 0; i < names.size(); ++i) {
        if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
        list += names[i];
    }
    return list;
}

template <class Enum>
std::string_view name_of(Enum value) {
    return names_of(value)[static_cast<size_t>(value)];
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
    const auto index = find_name(names_of(Enum{}), name);
    if (!index) return std::nullopt;
    return static_cast<Enum>(*index);
}

/// Finds the item, such as a file's camera, that the user chose by its index or by its `name`. If the choice could be
/// either, it is taken as an index, so that every item can be chosen.
template <class Item>
std::optional<size_t> find_choice(const std::vector<Item>& items, const std::string& choice) {
    for (size_t i = 0; i < items.size(); ++i) {
        if (choice == std::to_string(i)) return i;
    }
    const auto named = std::ranges::find(items, choice, &Item::name);
    if (named == items.end()) return std::nullopt;
    return named - items.begin();
}

/// Formats the items for a message, as in `number 0 "front", number 1 "back"`, or `none`.
template <class Item>
std::string list_choices(const std::vector<Item>& items) {
    std::string list;
    for (size_t i = 0; i < items.size(); ++i) {
        list += fmt::format("{}number {}", i > 0 ? ", " : "", i);
        if (!items[i].name.empty()) list += fmt::format(" \"{}\"", escape_controls(items[i].name));
    }
    return items.empty() ? "none" : list;
}

}  // namespace rayscope

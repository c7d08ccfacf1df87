#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

/// Users choose among a file's cameras, scenes or animations by index or by `name`.
namespace rayscope {

/// An index goes before a name that looks like one, so that every item can be chosen.
template <class Item>
std::optional<size_t> find_choice(const std::vector<Item>& items, const std::string& choice) {
    for (size_t i = 0; i < items.size(); ++i) {
        if (choice == std::to_string(i)) return i;
    }
    const auto named = std::ranges::find(items, choice, &Item::name);
    if (named == items.end()) return std::nullopt;
    return named - items.begin();
}

/// `0 "front", 1 "back"`, or `none`
template <class Item>
std::string list_choices(const std::vector<Item>& items) {
    std::string list;
    for (size_t i = 0; i < items.size(); ++i) list += fmt::format("{}{} \"{}\"", i > 0 ? ", " : "", i, items[i].name);
    return items.empty() ? "none" : list;
}

}  // namespace rayscope

#include "import/toml/table.hpp"

#include <numeric>

namespace rayscope::import {
namespace {

/// Levenshtein's distance, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
            diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
        }
    }
    return row.back();
}

std::optional<std::string> nearest(std::string_view text, const std::vector<std::string>& names) {
    constexpr size_t longest_compared = 64;
    text = text.substr(0, longest_compared);
    const auto distance = [&](const std::string& name) { return edit_distance(text, name); };
    const auto best = std::ranges::min_element(names, {}, distance);
    if (best == names.end() || distance(*best) > divide_up<size_t>(text.size(), 3)) return std::nullopt;
    return *best;
}

}  // namespace

std::string suggestion(std::string_view text, const std::vector<std::string>& names) {
    const auto name = nearest(text, names);
    return name ? fmt::format("; did you mean \"{}\"?", *name) : "";
}

std::optional<Value> Table::find(std::string_view key) {
    if (std::ranges::find(asked_, key) == asked_.end()) asked_.emplace_back(key);
    if (!table_.contains(key)) return std::nullopt;
    return value_of(key);
}

Value Table::require(std::string_view key) {
    if (auto value = find(key)) return *value;
    std::vector<std::string> unread;
    for (const auto& [name, node] : table_) {
        if (std::ranges::find(asked_, name.str()) == asked_.end()) unread.emplace_back(name.str());
    }
    const auto slip = nearest(key, unread);
    fail(fmt::format("needs the key \"{}\"{}", key, slip ? fmt::format("; is \"{}\" meant for it?", *slip) : ""));
}

std::vector<std::pair<std::string, Value>> Table::entries() {
    std::vector<std::pair<std::string, Value>> all;
    for (const auto& [key, node] : table_) all.emplace_back(key.str(), value_of(key.str()));
    all_read_ = true;
    return all;
}

void Table::read(std::string_view key, bool& value) {
    if (const auto found = find(key)) value = found->flag();
}

void Table::read(std::string_view key, std::string& value) {
    if (const auto found = find(key)) value = found->text();
}

void Table::read(std::string_view key, float& value, Range range) {
    value = number(key, value, range);
}

void Table::read(std::string_view key, vec3& value) {
    if (const auto found = find(key)) value = found->vector<vec3>();
}

float Table::number(std::string_view key, float absent, Range range) {
    const auto found = find(key);
    return found ? found->number(range) : absent;
}

Value Table::value_of(std::string_view key) const {
    return {*table_.get(key), name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key)};
}

void Table::refuse_unread_keys() const {
    if (all_read_) return;
    for (const auto& [key, node] : table_) {
        if (std::ranges::find(asked_, key.str()) != asked_.end()) continue;
        std::string hint = suggestion(key.str(), asked_);
        if (hint.empty()) hint = "; use " + list_names(std::vector<std::string_view>(asked_.begin(), asked_.end()));
        value_of(key.str()).fail("is not a key here" + hint);
    }
}

}  // namespace rayscope::import

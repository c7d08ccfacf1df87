#include "import/toml/table.hpp"

#include <charconv>
#include <numeric>
#include <sstream>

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

std::string describe(const toml::node& node) {
    if (node.is_table()) return "a table";
    if (node.is_array()) return fmt::format("a list of {}", node.as_array()->size());
    if (node.is_string()) return fmt::format("\"{}\"", node.as_string()->get());
    if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << toml::node_view(node);
    return text.str();
}

std::optional<double> number_in(const toml::node& node, Range range) {
    const auto value = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.value_exact<double>();
    return value && *value >= range.min && *value <= range.max ? value : std::nullopt;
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
    const auto misspelt = nearest(key, unread);
    fail(fmt::format("needs the key \"{}\"{}", key,
                     misspelt ? fmt::format("; is \"{}\" meant for it?", *misspelt) : ""));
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

bool Value::flag() const {
    if (!node_->is_boolean()) fail_to_be("true or false");
    return node_->as_boolean()->get();
}

std::string Value::text() const {
    if (!is_text()) fail_to_be("text in quotes");
    return node_->as_string()->get();
}

int64_t Value::integer(Range range) const {
    const auto value = number_in(*node_, range);
    if (!value || *value != std::trunc(*value)) {
        fail_to_be(fmt::format("a whole number from {:.0f} to {:.0f}", range.min, range.max));
    }
    return static_cast<int64_t>(*value);
}

double Value::exact_number(Range range) const {
    const auto value = number_in(*node_, range);
    if (!value) fail_to_be(fmt::format("a number from {:g} to {:g}", range.min, range.max));
    return *value;
}

long double Value::wide_number() const {
    if (node_->is_integer()) return node_->as_integer()->get();
    if (!node_->is_floating_point()) fail_to_be("a number");
    return node_->as_floating_point()->get();
}

std::vector<Value> Value::list(size_t least, size_t most) const {
    const toml::array* array = node_->as_array();
    if (!array || array->size() < least || array->size() > most) {
        fail_to_be(least == most ? fmt::format("a list of {}", least) : fmt::format("a list of {} to {}", least, most));
    }
    std::vector<Value> items;
    items.reserve(array->size());
    for (const toml::node& item : *array) items.emplace_back(item, fmt::format("{}[{}]", name_, items.size()));
    return items;
}

std::filesystem::path Value::file(const Source& source) const {
    std::filesystem::path path;
    with_line_in_errors([&] { path = follow_reference(source, text()); });
    return path;
}

vec3 Value::color(Range range) const {
    if (!is_text()) return vector_or_number<vec3>(range);
    const std::string code = text();
    const char* end = code.data() + code.size();
    unsigned bits = 0;
    if (code.size() != 7 || code[0] != '#' || std::from_chars(&code[1], end, bits, 16).ptr != end) {
        fail_to_be("[r, g, b], one number or \"#rrggbb\"");
    }
    const auto channel = [&](int shift) { return srgb_to_linear((bits >> shift & 255) / 255.0f); };
    return {channel(16), channel(8), channel(0)};
}

size_t Value::choice(Names names) const {
    const auto index = is_text() ? find_name(names, text()) : std::nullopt;
    if (!index) fail_to_be(list_names(names));
    return *index;
}

void Value::read_table(const std::function<void(Table&)>& read) const {
    if (!node_->is_table()) fail_to_be("a table");
    Table table(*node_->as_table(), name_);
    read(table);
    table.refuse_unread_keys();
}

void Value::read_tables(const std::function<void(Table&)>& read) const {
    if (!is_list()) return read_table(read);
    for (const toml::node& item : *node_->as_array()) Value(item, name_).read_table(read);
}

void Value::fail(std::string_view complaint) const {
    throw LineError(std::max(node_->source().begin.line, 1u), "{} {}", name_.empty() ? "the file" : name_, complaint);
}

void Value::with_line_in_errors(const std::function<void()>& action) const {
    try {
        action();
    } catch (const LineError&) {
        throw;
    } catch (const Error& error) {
        throw LineError(node_->source().begin.line, "{}", error.what());
    }
}

void Value::fail_to_be(std::string_view wanted) const {
    fail(fmt::format("is {}, and must be {}", describe(*node_), wanted));
}

}  // namespace rayscope::import

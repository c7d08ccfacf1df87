#include <charconv>
#include <sstream>

#include "import/toml/table.hpp"

namespace rayscope::import {
namespace {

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

float Value::number(Range range) const {
    const auto value = number_in(*node_, range);
    if (!value) fail_to_be(fmt::format("a number from {:g} to {:g}", range.min, range.max));
    return static_cast<float>(*value);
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

void Value::blame(const std::function<void()>& action) const {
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

#pragma once

#include <toml++/toml.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "import/reader.hpp"

namespace rayscope::import {

/// max_coordinate as users write it. The double is slightly larger than the float.
inline constexpr double max_number = 1e12;
static_assert(static_cast<float>(max_number) == max_coordinate);

struct Range {
    double min = -max_number;
    double max = max_number;
};

inline constexpr Range not_negative{0, max_number};
inline constexpr Range positive{1e-12, max_number};

class Table;

/// A value in a scene file. Asking for the wrong type, or a value outside the given range, throws a LineError that
/// names the key.
class Value {
public:
    Value(const toml::node& node, std::string name) : node_(&node), name_(std::move(name)) {}

    bool is_text() const { return node_->is_string(); }
    bool is_flag() const { return node_->is_boolean(); }
    bool is_list() const { return node_->is_array(); }

    bool is_integer() const { return node_->is_integer(); }
    bool is_table() const { return node_->is_table(); }

    size_t first_line() const { return node_->source().begin.line; }
    size_t last_line() const { return node_->source().end.line; }

    bool flag() const;
    std::string text() const;
    int64_t integer(Range range) const;
    double exact_number(Range range = {}) const;

    /// Any number, with all 64 bits of an integer.
    long double wide_number() const;
    float number(Range range = {}) const { return static_cast<float>(exact_number(range)); }

    /// Returns the items of a list, which must have from `least` to `most` of them.
    std::vector<Value> list(size_t least, size_t most) const;

    template <class Vector>
    Vector vector(Range range = {}) const {
        const std::vector<Value> items = list(Vector::length(), Vector::length());
        Vector result;
        for (int i = 0; i < Vector::length(); ++i) {
            if constexpr (std::is_integral_v<typename Vector::value_type>) {
                result[i] = items[i].integer(range);
            } else {
                result[i] = static_cast<typename Vector::value_type>(items[i].exact_number(range));
            }
        }
        return result;
    }

    /// Also accepts a single number, which is used for all components.
    template <class Vector>
    Vector vector_or_number(Range range = {}) const {
        return is_list() ? vector<Vector>(range) : Vector(exact_number(range));
    }

    /// Returns the path of the file that the value names. `source` is the scene file.
    std::filesystem::path file(const Source& source) const;

    /// Accepts linear [r, g, b], a single number, or sRGB "#rrggbb".
    vec3 color(Range range) const;

    /// Returns the index in `names` of the value, which must be one of them.
    size_t choice(Names names) const;

    /// Calls `read` with the value's table, then refuses any key of it that `read` did not ask for.
    void read_table(const std::function<void(Table&)>& read) const;

    /// Does the same for each table of a list. A single table counts as a list of one.
    void read_tables(const std::function<void(Table&)>& read) const;

    /// Throws a LineError whose message is the value's name followed by `complaint`.
    [[noreturn]] void fail(std::string_view complaint) const;

    /// Calls `action`. If that throws an Error without a line number, adds this value's line to it.
    void with_line_in_errors(const std::function<void()>& action) const;

private:
    [[noreturn]] void fail_to_be(std::string_view wanted) const;

    const toml::node* node_;
    std::string name_;
};

/// A table that remembers which keys were asked for, so that it can refuse the others as misspelt.
class Table {
public:
    std::optional<Value> find(std::string_view key);
    Value require(std::string_view key);

    /// Returns all entries. It is for a table whose keys are names that the user chose.
    std::vector<std::pair<std::string, Value>> entries();

    /// Each of these leaves `value` unchanged if the key is absent.
    void read(std::string_view key, bool& value);
    void read(std::string_view key, std::string& value);
    void read(std::string_view key, float& value, Range range = {});
    void read(std::string_view key, vec3& value);

    template <class Enum>
    void read_name(std::string_view key, Enum& value, Names names = names_of(Enum{})) {
        if (const auto found = find(key)) value = static_cast<Enum>(found->choice(names));
    }

    float number(std::string_view key, float absent, Range range = {});

    void refuse_unread_keys() const;

    [[noreturn]] void fail(std::string_view complaint) const { Value(table_, name_).fail(complaint); }

private:
    friend class Value;
    Table(const toml::table& table, std::string name) : table_(table), name_(std::move(name)) {}

    Value value_of(std::string_view key) const;

    const toml::table& table_;
    std::string name_;
    std::vector<std::string> asked_;
    bool all_read_ = false;
};

/// Returns `; did you mean "NAME"?` if `text` may be a misspelling of one of `names`, and otherwise an empty text.
std::string suggestion(std::string_view text, const std::vector<std::string>& names);

/// Throws a LineError if the text is not valid TOML, or is nested too deeply. `kind` says what the file should be.
toml::table parse_toml(std::string_view text, std::string_view kind = "a scene file");

/// Returns the offset of the first of the characters `marks` at or after `start` that is not inside a string.
size_t find_unquoted(std::string_view text, std::string_view marks, size_t start = 0);

}  // namespace rayscope::import

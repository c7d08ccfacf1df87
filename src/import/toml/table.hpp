#pragma once

#include <toml++/toml.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "import/source.hpp"

namespace rayscope::import {

/// As users write it, which is a little over the float.
inline constexpr double max_number = 1e12;
static_assert(static_cast<float>(max_number) == max_coordinate);

struct Range {
    double min = -max_number;
    double max = max_number;
};

inline constexpr Range not_negative{0, max_number};
inline constexpr Range positive{1e-12, max_number};

class Table;

/// A value of a scene file. Asking for what it is not throws a LineError that names it.
class Value {
public:
    Value(const toml::node& node, std::string name) : node_(&node), name_(std::move(name)) {}

    bool is_text() const { return node_->is_string(); }
    bool is_list() const { return node_->is_array(); }

    bool flag() const;
    std::string text() const;
    int64_t integer(Range range) const;
    float number(Range range = {}) const;

    /// From `least` to `most` values.
    std::vector<Value> list(size_t least, size_t most) const;

    template <class Vector>
    Vector vector(Range range = {}) const {
        const std::vector<Value> items = list(Vector::length(), Vector::length());
        Vector result;
        for (int i = 0; i < Vector::length(); ++i) {
            if constexpr (std::is_integral_v<typename Vector::value_type>) {
                result[i] = items[i].integer(range);
            } else {
                result[i] = items[i].number(range);
            }
        }
        return result;
    }

    /// One number stands for all components.
    template <class Vector>
    Vector vector_or_number(Range range = {}) const {
        return is_list() ? vector<Vector>(range) : Vector(number(range));
    }

    /// Linear [r, g, b], one number, or sRGB "#rrggbb".
    vec3 color(Range range) const;

    /// The index of the text among `names`.
    size_t choice(Names names) const;

    /// Calls `read` with the value's table, then refuses any key of it that `read` did not ask for.
    void read_table(const std::function<void(Table&)>& read) const;

    /// Does so for each table of a list, or for a single table.
    void read_tables(const std::function<void(Table&)>& read) const;

    /// Throws "NAME `complaint`".
    [[noreturn]] void fail(std::string_view complaint) const;

    /// Calls `action`, and gives its error this value's line.
    void blame(const std::function<void()>& action) const;

private:
    [[noreturn]] void fail_to_be(std::string_view wanted) const;

    const toml::node* node_;
    std::string name_;
};

/// A table that remembers which keys were asked for.
class Table {
public:
    std::optional<Value> find(std::string_view key);
    Value require(std::string_view key);

    /// For a table whose keys are the user's own names.
    std::vector<std::pair<std::string, Value>> entries();

    /// Each leaves `value` as it is where the key is absent.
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

/// `; did you mean "NAME"?` for the one of `names` that `text` may be a slip for, or nothing.
std::string suggestion(std::string_view text, const std::vector<std::string>& names);

}  // namespace rayscope::import

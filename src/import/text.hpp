#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/source.hpp"

namespace rayscope::import {

inline bool is_space(char c) {
    return c == ' ' || c == '\t';
}

/// The words of one line, up to any comment. What fails throws a LineError.
class Words {
public:
    Words(std::string_view text, size_t line) : rest_(text), line_(line) {}

    bool empty() const { return peek().empty(); }
    std::string_view peek() const { return Words(*this).next(); }

    /// Empty at the end.
    std::string_view next();

    /// The next word in lower case.
    std::string keyword();

    /// All that is left, spaces included, without quotes around it. "#" before a digit is part of it.
    std::string_view name();

    double number();
    float real() { return static_cast<float>(number()); }
    vec3 triple() { return {real(), real(), real()}; }

    /// Takes the next word only if it is a number.
    std::optional<float> optional_real();

    void expect_end() const;
    void expect_ascii(std::string_view word) const;

    /// Goes on with other words of the same line.
    void continue_with(std::string_view text) { rest_ = text; }

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        throw LineError(line_, format, std::forward<Args>(args)...);
    }

private:
    std::string_view rest_;
    size_t line_;
};

/// The lines of UTF-8 text that have words. A line that ends in a backslash goes on in the next.
class Lines {
public:
    explicit Lines(std::string_view text);

    /// Valid until the next call.
    std::optional<Words> next();

    /// What follows the last line's end.
    std::string_view rest() const { return rest_; }

private:
    std::string_view take_line();

    std::string_view rest_;
    std::string joined_;
    size_t count_ = 0;
};

/// The start of a word, fit to be shown in a message.
std::string printable(std::string_view word);

}  // namespace rayscope::import

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/reader.hpp"

namespace rayscope::import {

inline bool is_space(char c) {
    return c == ' ' || c == '\t';
}

std::string_view trimmed(std::string_view text);

/// Also accepts the ways in which Microsoft's C library writes NaN and infinity, such as "-1.#IND00".
std::optional<double> parse_number(std::string_view word);

/// Decodes the escapes of a URI, such as "%20". Any other percent sign is kept.
std::string percent_decoded(std::string_view uri);

/// Whether the bytes start like text in UTF-16 or UTF-32, with or without a byte-order mark.
bool is_utf16(std::string_view bytes);

/// Throws an Error that names the encoding, if is_utf16 is true.
void refuse_utf16(std::string_view bytes);

/// The bytes without UTF-8's byte-order mark. Throws as refuse_utf16 does.
std::string_view utf8_text(std::string_view bytes);

/// Reads the words of one line, up to any comment. Every failure throws a LineError.
class Words {
public:
    Words(std::string_view text, size_t line) : rest_(text), line_(line) {}

    bool empty() const { return peek().empty(); }
    std::string_view peek() const { return Words(*this).next(); }

    /// Returns the next word, or an empty text at the end of the line.
    std::string_view next();

    /// Returns the next word in lower case.
    std::string keyword();

    /// Returns the rest of the line as one name, which may contain spaces. Quotes around it are removed. A "#" belongs
    /// to the name, and starts no comment, if a digit follows it or if it is the start of the name's first word.
    std::string_view name();

    double number();
    float real() { return static_cast<float>(number()); }
    vec3 triple() { return point(); }
    glm::dvec3 point() { return {number(), number(), number()}; }

    /// Takes the next word only if it is a number.
    std::optional<float> optional_real();

    size_t line() const { return line_; }
    std::string_view rest() const { return rest_; }

    void expect_end() const;
    void expect_ascii(std::string_view word) const;

    /// Continues reading from `text`, which is another part of the same line.
    void continue_with(std::string_view text) { rest_ = text; }

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        throw LineError(line_, format, std::forward<Args>(args)...);
    }

private:
    std::string_view rest_;
    size_t line_;
};

/// Reads the lines of UTF-8 text, and skips blank lines and comments. A line that ends in a backslash continues in the
/// next.
class Lines {
public:
    explicit Lines(std::string_view text);

    /// For a part of a text, which starts at the beginning of a line.
    Lines(std::string_view part, size_t lines_before) : rest_(part), count_(lines_before) {}

    /// The result is valid until the next call.
    std::optional<Words> next();

    /// The text after the last line that was read.
    std::string_view rest() const { return rest_; }

    /// The number of the last line that was read.
    size_t count() const { return count_; }

private:
    std::string_view take_line();

    std::string_view rest_;
    std::string joined_;
    size_t count_ = 0;
};

/// Divides text into parts of about a megabyte, which can be read in parallel because no line continues in the next.
std::vector<std::string_view> split_between_lines(std::string_view text);

/// Whether some line of the text passes the test. A reader uses this to make sure that a file has its format, before it
/// quotes from the file in a message. Otherwise a stranger's model could name any file and have its words shown.
bool has_line(std::string_view text, const std::function<bool(Words&)>& test);

/// Warns of faulty lines that are left out. After the first few it gives one warning for all the others, so that they
/// do not crowd out the scene's other warnings.
class FaultyLines {
public:
    /// `file` starts each warning. It is empty for the model's own file, whose name is added later.
    explicit FaultyLines(Scene& scene, const std::string& file = "")
        : scene_(scene), prefix_(file.empty() ? "" : file + ": ") {}

    void leave_out(size_t line, std::string_view cause);

private:
    Scene& scene_;
    std::string prefix_;
    size_t count_ = 0;
};

/// Shortens a word and replaces its unprintable characters, so that it can be shown in a message.
std::string printable(std::string_view word);

}  // namespace rayscope::import

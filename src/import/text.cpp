#include "import/text.hpp"

#include <charconv>

namespace rayscope::import {
namespace {

bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
    return value;
}

}  // namespace

std::string_view Words::next() {
    const auto start = std::ranges::find_if_not(rest_, is_space);
    const auto end = std::find_if(start, rest_.end(), [](char c) { return is_space(c) || c == '#'; });
    rest_ = {end, rest_.end()};
    return {start, end};
}

std::string Words::keyword() {
    std::string word(next());
    for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return word;
}

std::string_view Words::name() {
    std::string_view text = std::exchange(rest_, {});
    for (size_t i = 1; i < text.size(); ++i) {
        const bool numbered = i + 1 < text.size() && text[i + 1] >= '0' && text[i + 1] <= '9';
        if (text[i] == '#' && is_space(text[i - 1]) && !numbered) text = text.substr(0, i);
    }
    text = trimmed(text);
    const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
    return quoted ? text.substr(1, text.size() - 2) : text;
}

double Words::number() {
    const std::string_view word = next();
    if (word.empty()) fail("the line ends where a number is needed");
    const auto value = parse_number(word);
    if (!value) {
        const bool has_comma = word.find(',') != std::string_view::npos;
        fail("\"{}\" is not a number{}", printable(word), has_comma ? "; write a decimal point and no commas" : "");
    }
    return *value;
}

std::optional<float> Words::optional_real() {
    if (!parse_number(peek())) return std::nullopt;
    return real();
}

void Words::expect_end() const {
    if (!empty()) fail("\"{}\" is one word too many", printable(peek()));
}

void Words::expect_ascii(std::string_view word) const {
    if (!std::ranges::all_of(word, is_printable))
        fail("\"{}\" has a character that is not plain ASCII", printable(word));
}

Lines::Lines(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
}

std::string_view Lines::take_line() {
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
    const std::string_view line(rest_.begin(), end);
    rest_.remove_prefix(line.size());
    ++count_;
    if (rest_.starts_with('\0')) throw LineError(count_, "a zero byte: the file is not UTF-8 or ASCII text");
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
    return trimmed(line);
}

std::optional<Words> Lines::next() {
    while (!rest_.empty()) {
        std::string_view line = take_line();
        if (line.empty() || line.starts_with('#')) continue;
        const size_t first = count_;
        if (!line.ends_with('\\') || line.find('#') != std::string_view::npos) return Words(line, first);
        for (joined_ = line; joined_.ends_with('\\'); joined_ += take_line()) joined_.back() = ' ';
        return Words(joined_, first);
    }
    return std::nullopt;
}

std::string printable(std::string_view word) {
    constexpr size_t longest = 40;
    std::string text(word.substr(0, longest));
    std::ranges::replace_if(text, std::not_fn(is_printable), '?');
    return text;
}

}  // namespace rayscope::import

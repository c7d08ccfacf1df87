#include "import/text.hpp"

#include <charconv>

#include "core/cancellation.hpp"

namespace rayscope::import {
namespace {

bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

/// Microsoft's C library writes NaN and infinity as "1.#QNAN0", "-1.#IND00" and "1.#INF00". Given a word, or its start,
/// this returns the length of that "1.#", or 0 if the word is no such number.
size_t non_finite_prefix(std::string_view word) {
    const size_t sign = word.starts_with('-') || word.starts_with('+') ? 1 : 0;
    const bool matches = word.substr(sign).starts_with("1.#") && word.size() > sign + 3 &&
                         std::string_view("IQS").find(word[sign + 3]) != std::string_view::npos;
    return matches ? sign + 3 : 0;
}

/// Without a byte-order mark, wide text shows in the zero bytes with which each ASCII character is padded.
bool is_padded(std::string_view bytes, size_t character_size) {
    constexpr size_t sample_size = 64;
    const size_t count = std::min(bytes.size() / character_size, sample_size);
    size_t little_endian = 0, big_endian = 0;
    for (size_t i = 0; i < count; ++i) {
        const std::string_view character = bytes.substr(i * character_size, character_size);
        if (std::cmp_not_equal(std::ranges::count(character, '\0'), character_size - 1)) continue;
        little_endian += character.front() != '\0' ? 1 : 0;
        big_endian += character.back() != '\0' ? 1 : 0;
    }
    return 4 * std::max(little_endian, big_endian) > 3 * count;
}

bool is_utf32(std::string_view bytes) {
    using namespace std::string_view_literals;
    return bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv) || is_padded(bytes, 4);
}

/// Skips eight bytes at a time, for as long as none of them is as low as the characters that end a line.
std::string_view::iterator skip_plain_words(std::string_view text) {
    constexpr uint64_t each_byte = 0x0101010101010101;
    for (; text.size() >= 8; text.remove_prefix(8)) {
        const auto word = read_as<uint64_t>(text.data());
        if ((word - ('\r' + 1) * each_byte) & ~word & 0x80 * each_byte) break;
    }
    return text.begin();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    // Most numbers of a mesh are indices, and integers are much quicker to read.
    uint32_t integer = 0;
    if (const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), integer);
        error == std::errc() && end == word.data() + word.size()) {
        return integer;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc() && end == word.data() + word.size()) return value;
    const size_t prefix = non_finite_prefix(word);
    if (prefix == 0) return std::nullopt;
    using Limits = std::numeric_limits<double>;
    return word.substr(prefix).starts_with("INF") ? value * Limits::infinity() : Limits::quiet_NaN();
}

std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (size_t i = 0; i < uri.size(); ++i) {
        unsigned char code = uri[i];
        if (const char* digits = uri.data() + i + 1; code == '%' && i + 2 < uri.size()) {
            const bool is_escape = std::isxdigit(static_cast<unsigned char>(digits[0])) &&
                                   std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
            code = is_escape ? code : '%';
            i += is_escape ? 2 : 0;
        }
        text += static_cast<char>(code);
    }
    return text;
}

bool is_utf16(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || is_padded(bytes, 2) || is_utf32(bytes);
}

void refuse_utf16(std::string_view bytes) {
    if (is_utf16(bytes)) throw Error("the file is encoded as UTF-{}; save it as UTF-8", is_utf32(bytes) ? 32 : 16);
}

std::string_view utf8_text(std::string_view bytes) {
    refuse_utf16(bytes);
    return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

std::string_view Words::next() {
    const auto start = std::ranges::find_if(rest_, [](char c) { return !is_space(c); });
    const auto ends_word = [](char c) { return is_space(c) || c == '#'; };
    auto end = std::find_if(start, rest_.end(), ends_word);
    if (end != rest_.end() && *end == '#' && non_finite_prefix({start, rest_.end()}) > 0) {
        end = std::find_if(end + 1, rest_.end(), ends_word);
    }
    rest_ = {end, rest_.end()};
    return {start, end};
}

std::string Words::keyword() {
    std::string word(next());
    for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return word;
}

std::string_view Words::name() {
    std::string_view text = trimmed(std::exchange(rest_, {}));
    if (text == "#" || text.starts_with("# ")) return {};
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

Lines::Lines(std::string_view text) : rest_(utf8_text(text)) {}

std::string_view Lines::take_line() {
    const auto ends_line = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
    const std::string_view line(rest_.begin(), std::find_if(skip_plain_words(rest_), rest_.end(), ends_line));
    rest_.remove_prefix(line.size());
    if (++count_ % 4096 == 0) stop_if_cancelled();
    if (rest_.starts_with('\0')) throw LineError(count_, "a zero byte: the file is not UTF-8 or ASCII text");
    const bool is_crlf = rest_.size() >= 2 && rest_[0] == '\r' && rest_[1] == '\n';
    rest_.remove_prefix(is_crlf ? 2 : std::min<size_t>(1, rest_.size()));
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

std::vector<std::string_view> split_between_lines(std::string_view text) {
    constexpr size_t part_bytes = 1 << 20;
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        size_t end = text.find('\n', part_bytes);
        while (end != text.npos && text[std::min(text.find_last_not_of(" \t\r\n", end), end)] == '\\') {
            end = text.find('\n', text.find_first_not_of(" \t\r\n", end));
        }
        parts.push_back(text.substr(0, end == text.npos ? end : end + 1));
        text.remove_prefix(parts.back().size());
    }
    return parts;
}

bool has_line(std::string_view text, const std::function<bool(Words&)>& test) {
    for (Lines lines(text); auto words = lines.next();) {
        if (test(*words)) return true;
    }
    return false;
}

void FaultyLines::leave_out(size_t line, std::string_view cause) {
    constexpr size_t max_named = 20;
    if (++count_ <= max_named) warn(scene_, "{}line {} is left out: {}", prefix_, line, cause);
    if (count_ == max_named + 1) warn(scene_, "{}further faulty lines are left out", prefix_);
}

std::string printable(std::string_view word) {
    constexpr size_t longest = 40;
    std::string text(word.substr(0, longest));
    std::ranges::replace_if(text, std::not_fn(is_printable), '?');
    return text;
}

}  // namespace rayscope::import

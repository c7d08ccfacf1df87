#include "core/names.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"
#include "import/text.hpp"
#include "import/toml/scene_file.hpp"
#include "import/toml/table.hpp"

namespace rayscope::import {
namespace {

/// Returns the offset just past the string that starts at `start`.
size_t end_of_string(std::string_view text, size_t start) {
    const char quote = text[start];
    const bool is_long = text.substr(start, 3) == std::string(3, quote);
    const std::string closing(is_long ? 3 : 1, quote);
    size_t at = start + closing.size();
    while (at < text.size() && !text.substr(at).starts_with(closing)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
    // A multi-line string may have more quotes just before its closing ones.
    return is_long ? text.find_first_not_of(quote, at) : at + 1;
}

/// toml++ limits the nesting of values but not the number of parts in a key. It recurses over both, so a very long key
/// would overflow the stack.
void check_key_depth(std::string_view text) {
    int parts = 1;
    for (size_t at = 0; (at = find_unquoted(text, ".,=#\n", at)) != text.npos;) {
        parts = text[at] == '.' ? parts + 1 : 1;
        if (parts > max_key_parts) {
            throw LineError(1 + std::ranges::count(text.substr(0, at), '\n'),
                            "a key is nested deeper than the limit of {}", max_key_parts);
        }
        at = text[at] == '#' ? text.find('\n', at) : at + 1;
    }
}

/// Whether the line has a word or a "#rrggbb" without quotes as a value. For that common mistake, toml++ gives
/// confusing messages such as "expected 'true'".
bool lacks_quotes(std::string_view line) {
    static constexpr std::string_view literals[] = {"true", "false", "inf", "nan"};
    for (size_t at = 0; (at = find_unquoted(line, "=#", at)) != line.npos && line[at] == '=';) {
        at = std::min(line.find_first_not_of(" \t", at + 1), line.size());
        // Looking for the end of the word in all the rest of the line would take quadratic time.
        constexpr size_t longer_than_literals = 6;
        const std::string_view start = line.substr(at, longer_than_literals);
        const std::string_view word = start.substr(0, start.find_first_of(" \t\r,}#", 1));
        if (word.size() < 2 || find_name(literals, word)) continue;
        if (word[0] == '#' || std::isalpha(static_cast<unsigned char>(word[0]))) return true;
    }
    return false;
}

std::string_view line_of(std::string_view text, size_t number) {
    while (number-- > 1) text.remove_prefix(text.find('\n') + 1);
    return text.substr(0, text.find('\n'));
}

/// Whether some line starts as `version = 1` does, which each of our TOML files has.
bool has_version_line(std::string_view text) {
    constexpr std::string_view key = "version";
    for (size_t at = 0; (at = text.find(key, at)) != text.npos; at += key.size()) {
        const size_t before = text.substr(0, at).find_last_not_of(" \t\xEF\xBB\xBF");
        const size_t after = text.find_first_not_of(" \t", at + key.size());
        if ((before == text.npos || text[before] == '\n') && after != text.npos && text[after] == '=') return true;
    }
    return false;
}

}  // namespace

size_t find_unquoted(std::string_view text, std::string_view marks, size_t start) {
    for (size_t at = start; at < text.size();
         at = text[at] == '"' || text[at] == '\'' ? end_of_string(text, at) : at + 1) {
        if (marks.find(text[at]) != marks.npos) return at;
    }
    return text.npos;
}

toml::table parse_toml(std::string_view text, std::string_view kind) {
    refuse_utf16(text);
    check_key_depth(text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const size_t line = error.source().begin.line;
        // toml++ quotes from the text, which must not be shown if this is some other file.
        if (!has_version_line(text)) {
            throw LineError(line, "not valid TOML, and it lacks the line \"version = {}\" of {}", scene_file_version,
                            kind);
        }
        const char* hint = lacks_quotes(line_of(text, line)) ? "; text needs \"quotes\"" : "";
        throw LineError(line, "not valid TOML: {}{}", error.description(), hint);
    }
}

}  // namespace rayscope::import

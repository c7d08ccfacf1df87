#include "import/save/draft.hpp"
#include "import/toml/parse.hpp"

namespace rayscope::import {
namespace {

class DraftReader {
public:
    explicit DraftReader(std::string_view text) : text_(text) {
        for (size_t i = 0; i <= text.size(); ++i) {
            if (i == 0 || text[i - 1] == '\n') line_starts_.push_back(letter_starts_.size());
            if (i == text.size() || (text[i] & 0xc0) != 0x80) letter_starts_.push_back(i);
        }
    }

    Draft read_root() const {
        Draft root{.beside = comments_above(line_starts_.size())};
        read_members(parse_toml(text_), root);
        return root;
    }

private:
    /// toml++ counts from 1, and its columns are letters.
    size_t offset_of(toml::source_position place) const {
        return letter_starts_[std::min(line_starts_[place.line - 1] + place.column - 1, letter_starts_.size() - 1)];
    }

    std::string_view rest_of_line(toml::source_position place) const {
        const size_t start = offset_of(place);
        return text_.substr(start, text_.find('\n', start) - start);
    }

    size_t first_mark(uint32_t line) const { return text_.find_first_not_of(" \t", offset_of({line, 1})); }

    std::string comments_above(uint32_t line) const {
        uint32_t first = line;
        while (first > 1 && (text_[first_mark(first - 1)] == '#' || text_[first_mark(first - 1)] == '\n')) --first;
        const size_t start = offset_of({first, 1});
        return std::string(text_.substr(start, offset_of({line, 1}) - start));
    }

    std::string comment_after(toml::source_position place) const {
        const size_t end = offset_of(place), mark = text_.find_first_not_of(" \t,", end);
        if (text_[mark] != '#') return "";
        const std::string_view rest = rest_of_line(place);
        return std::string(rest.substr(rest.find_first_not_of(',')));
    }

    void read_members(const toml::table& table, Draft& draft) const {
        std::vector<std::pair<const toml::key*, const toml::node*>> members;
        for (const auto& [key, node] : table) members.emplace_back(&key, &node);
        std::ranges::sort(members, {}, [&](const auto& member) { return offset_of(member.second->source().begin); });
        for (const auto& [key, node] : members) {
            draft.items.push_back(read(*node, draft.style == Draft::Style::braces));
            draft.items.back().key = key->str();
        }
    }

    Draft read(const toml::node& node, bool in_braces) const {
        const auto& [begin, end, path] = node.source();
        const bool starts_with_brace = text_[offset_of(begin)] == '{';
        if (const toml::table* table = node.as_table(); table && !starts_with_brace) {
            return read_open_table(*table, in_braces);
        }
        Draft draft{.kind = Draft::Kind::literal, .style = Draft::Style::braces, .line = begin.line};
        if (const toml::array* array = node.as_array(); array && (array->empty() || array->is_array_of_tables())) {
            draft.kind = Draft::Kind::list;
            for (const toml::node& item : *array) draft.items.push_back(read(item, false));
            if (!array->empty()) draft.style = draft.items[0].style;
            if (draft.style == Draft::Style::header) return draft;
            draft.opening = comment_after({begin.line, begin.column + 1});
            if (first_mark(end.line) + 1 == offset_of(end)) draft.closing = comments_above(end.line);
            for (size_t i = 0; i < array->size(); ++i) {
                const toml::source_position place = (*array)[i].source().begin;
                if (first_mark(place.line) != offset_of(place)) draft.items[i].above.reset();
            }
        } else if (starts_with_brace) {
            draft.kind = Draft::Kind::table;
            read_members(*node.as_table(), draft);
        }
        draft.text = text_.substr(offset_of(begin), offset_of(end) - offset_of(begin));
        draft.string = node.value_exact<std::string>();
        if (!in_braces) draft.above = comments_above(begin.line);
        draft.beside = comment_after(end);
        return draft;
    }

    /// One that a header or a dotted key makes.
    Draft read_open_table(const toml::table& table, bool in_braces) const {
        const uint32_t line = table.source().begin.line;
        const bool has_header = text_[first_mark(line)] == '[';
        using enum Draft::Style;
        Draft draft{.style = in_braces ? braces : has_header ? header : dotted, .line = line};
        read_members(table, draft);
        const bool is_implied = std::ranges::find(draft.items, line, &Draft::line) != draft.items.end();
        if (draft.style != header || is_implied) return draft;
        draft.above = comments_above(line);
        const std::string_view words = rest_of_line({line, 1});
        draft.beside = words.substr(words.rfind(']', find_unquoted(words, "#")) + 1);
        return draft;
    }

    std::string_view text_;
    std::vector<size_t> letter_starts_;  ///< in bytes
    std::vector<size_t> line_starts_;    ///< in letters
};

}  // namespace

Draft read_draft(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string plain(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    std::erase(plain, '\r');
    if (!plain.ends_with('\n')) plain += '\n';
    return DraftReader(plain).read_root();
}

}  // namespace rayscope::import

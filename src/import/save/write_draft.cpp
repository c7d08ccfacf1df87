#include <fmt/format.h>

#include "import/save/draft.hpp"
#include "import/save/literals.hpp"

namespace rayscope::import {
namespace {

bool is_touched(const Draft& draft) {
    return draft.changed || std::ranges::any_of(draft.items, is_touched);
}

bool is_value(const Draft& draft) {
    return draft.kind == Draft::Kind::literal || draft.style == Draft::Style::braces;
}

std::string value_text(const Draft& draft, const std::string& indent = "") {
    if (draft.kind == Draft::Kind::literal || (!draft.text.empty() && !is_touched(draft))) return draft.text;
    if (draft.kind == Draft::Kind::list) {
        const std::string deeper = indent + "    ";
        std::string lines;
        for (const Draft& item : draft.items) {
            lines += fmt::format("{}{}{},{}\n", item.above.value_or(""), deeper, value_text(item, deeper), item.beside);
        }
        return fmt::format("[{}\n{}{}{}]", draft.opening, lines, draft.closing, indent);
    }
    std::vector<std::string> parts;
    parts.reserve(draft.items.size());
    for (const Draft& item : draft.items) parts.push_back(key_literal(item.key) + " = " + value_text(item, indent));
    return parts.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

std::string lines_of(const Draft& table, const std::string& prefix = "") {
    std::string lines;
    for (const Draft& item : table.items) {
        const std::string key = prefix + key_literal(item.key);
        if (is_value(item)) {
            lines += fmt::format("{}{} = {}{}\n", item.above.value_or(""), key, value_text(item), item.beside);
        } else if (item.style == Draft::Style::dotted) {
            lines += lines_of(item, key + ".");
        }
    }
    return lines;
}

struct Section {
    uint32_t line;
    std::string text;
};

/// Sections go back to where they were, but those within an element of a list stay with it.
void add_sections(const Draft& parent, const std::string& prefix, bool in_list, std::vector<Section>& sections) {
    for (const Draft& item : parent.items) {
        if (is_value(item)) continue;
        const std::string name = prefix + key_literal(item.key);
        const bool is_list = item.kind == Draft::Kind::list;
        for (const Draft& table : is_list ? std::span(item.items) : std::span(&item, 1)) {
            const std::string lines = lines_of(table);
            if (table.style == Draft::Style::header &&
                (is_list || table.above || !lines.empty() || table.items.empty())) {
                const std::string header = is_list ? "[[" + name + "]]" : "[" + name + "]";
                sections.push_back(
                    {in_list || table.line == 0 ? sections.back().line : table.line,
                     fmt::format("{}{}{}\n{}", table.above.value_or("\n"), header, table.beside, lines)});
            }
            add_sections(table, name + ".", in_list || is_list, sections);
        }
    }
}

}  // namespace

std::string write_draft(const Draft& root) {
    std::vector<Section> sections = {{0, lines_of(root)}};
    add_sections(root, "", false, sections);
    std::ranges::stable_sort(sections, {}, &Section::line);
    std::string text;
    for (const Section& section : sections) text += section.text;
    return text + root.beside;
}

}  // namespace rayscope::import

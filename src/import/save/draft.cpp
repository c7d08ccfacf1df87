#include "import/save/draft.hpp"

#include <algorithm>

namespace rayscope::import {
namespace {

/// Turns one table into a list of it.
void make_list(Draft& draft) {
    if (draft.kind == Draft::Kind::list) return;
    if (draft.style == Draft::Style::dotted) draft.style = Draft::Style::header;
    Draft list{.key = draft.key, .kind = Draft::Kind::list, .style = draft.style, .line = draft.line};
    if (draft.style == Draft::Style::braces) std::swap(list.above, draft.above);
    list.items.push_back(std::move(draft));
    draft = std::move(list);
}

Draft new_table(std::string_view key, const Draft& parent) {
    const bool in_braces = parent.style == Draft::Style::braces;
    return {.key = std::string(key), .style = in_braces ? parent.style : Draft::Style::header, .changed = true};
}

}  // namespace

Draft* Draft::find(std::string_view name) {
    const auto found = std::ranges::find(items, name, &Draft::key);
    return found == items.end() ? nullptr : &*found;
}

void Draft::set(std::string_view name, std::string literal) {
    Draft& item = table(name);
    item.kind = Kind::literal;
    item.items.clear();
    item.text = std::move(literal);
    changed = true;
}

void Draft::erase(std::string_view name) {
    changed |= std::erase_if(items, [&](const Draft& item) { return item.key == name; }) > 0;
}

Draft& Draft::table(std::string_view name) {
    Draft* found = find(name);
    return found ? *found : items.emplace_back(new_table(name, *this));
}

std::span<Draft> Draft::tables(std::string_view name) {
    Draft* found = find(name);
    if (!found) return {};
    return found->kind == Kind::list ? std::span(found->items) : std::span(found, 1);
}

Draft& Draft::insert_table(std::string_view name, size_t index) {
    if (!find(name)) table(name).kind = Kind::list;
    Draft& list = table(name);
    make_list(list);
    Draft added = new_table(name, list);
    if (!list.items.empty()) added.line = list.items[index > 0 ? index - 1 : 0].line;
    return *list.items.insert(list.items.begin() + index, std::move(added));
}

void Draft::erase_table(std::string_view name, size_t index) {
    if (tables(name).size() == 1) return erase(name);
    Draft& list = table(name);
    list.items.erase(list.items.begin() + index);
    list.changed = true;
}

}  // namespace rayscope::import

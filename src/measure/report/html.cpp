#include <fmt/core.h>
#include <boost/beast/core/detail/base64.hpp>

#include "measure/report/report.hpp"

namespace rayscope {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --a: #3b82d6; --b: #e8833a; --line: #8885; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 920px; margin: 2em auto; padding: 0 1em; }
h2 { font-size: 1.1em; margin: 1.8em 0 .4em; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1.5em; } dt { opacity: .65; } dd { margin: 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; } .number { text-align: right; }
th, td { padding: .15em 1.2em .15em 0; text-align: left; border-bottom: 1px solid var(--line); }
img { max-width: 100%; } .legend { font-size: .9em; opacity: .75; }
svg { width: 100%; font-size: 13px; } text { fill: currentColor; } .grid { stroke: var(--line); }
.a { fill: var(--a); stroke: var(--a); } .b { fill: var(--b); stroke: var(--b); } svg :is(text, rect) { stroke: none !important; }
)";

std::string html_table(const Table& table) {
    const auto element = [&](std::string_view tag, size_t column, std::string_view text) {
        return fmt::format("<{0}{1}>{2}</{0}>", tag, table.has_numbers(column) ? " class=number" : "",
                           escape_html(text));
    };
    std::string html = fmt::format("<h2>{}</h2>\n<table><tr>", escape_html(table.title));
    for (size_t i = 0; i < table.columns.size(); ++i) html += element("th", i, table.columns[i]);
    for (const std::vector<Cell>& row : table.rows) {
        html += "\n<tr>";
        for (size_t i = 0; i < row.size(); ++i) html += element("td", i, row[i].text);
    }
    return html + fmt::format("</table>\n<p class=legend>{}</p>\n", escape_html(table.legend));
}

std::string base64_of(const std::string& bytes) {
    namespace base64 = boost::beast::detail::base64;
    std::string text(base64::encoded_size(bytes.size()), 0);
    base64::encode(text.data(), bytes.data(), bytes.size());
    return text;
}

}  // namespace

std::string escape_html(std::string_view text) {
    std::string html;
    for (const char letter : text) {
        const bool is_special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        html += is_special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
    }
    return html;
}

std::string html_of(const Report& report) {
    std::string html = fmt::format(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\n"
        "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<dl>",
        escape_html(report.title), style);
    for (const auto& [name, value] : report.facts)
        html += fmt::format("<dt>{}<dd>{}\n", escape_html(name), escape_html(value));
    html += "</dl>\n<ul>";
    for (const std::string& finding : report.findings) html += fmt::format("<li>{}\n", escape_html(finding));
    html += "</ul>\n";
    for (const Plot& plot : report.plots) html += fmt::format("<h2>{}</h2>\n{}\n", escape_html(plot.title), plot.svg);
    for (const Table& table : report.tables) html += html_table(table);
    for (const Picture& picture : report.pictures) {
        html += fmt::format("<h2>{0}</h2>\n<img alt=\"{0}\" src=\"data:image/png;base64,{1}\">\n",
                            escape_html(picture.title), base64_of(picture.png));
    }
    return html + "</html>\n";
}

}  // namespace rayscope

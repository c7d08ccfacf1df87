#include <fmt/format.h>

#include <algorithm>

#include "core/escape.hpp"
#include "measure/report/report.hpp"

namespace rayscope {
namespace {

constexpr std::string_view unavailable = "unavailable";

std::string aligned_text(const Table& table) {
    std::vector<std::vector<Cell>> rows{{table.columns.begin(), table.columns.end()}};
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<std::string> lines(rows.size());
    for (size_t column = 0; column < table.columns.size(); ++column) {
        size_t width = 0;
        for (const std::vector<Cell>& row : rows) width = std::max(width, row[column].text.size());
        for (size_t i = 0; i < rows.size(); ++i) {
            const std::string& text = rows[i][column].text;
            lines[i] +=
                table.has_numbers(column) ? fmt::format("{:>{}}  ", text, width) : fmt::format("{:<{}}  ", text, width);
        }
    }
    for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
    if (!table.legend.empty()) lines.push_back(table.legend);
    return fmt::format("\n{}\n{}\n", table.title, fmt::join(lines, "\n"));
}

std::string csv_field(const Cell& cell) {
    if (cell.is_number || cell.text.empty()) return cell.text == unavailable ? "" : cell.text;
    std::string field = cell.text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char letter : cell.text) field.append(letter == '"' ? 2 : 1, letter);
    return field + '"';
}

std::string csv_line(const std::vector<Cell>& first, const std::vector<Cell>& rest) {
    std::vector<std::string> fields;
    for (const auto* cells : {&first, &rest}) std::ranges::transform(*cells, std::back_inserter(fields), csv_field);
    return fmt::format("{}\r\n", fmt::join(fields, ","));
}

}  // namespace

Cell::Cell(std::optional<double> number, int decimals)
    : text(number ? fmt::format("{:.{}f}", *number, decimals) : unavailable), is_number(true) {}

bool Table::has_numbers(size_t column) const {
    return std::ranges::any_of(rows, [&](const std::vector<Cell>& row) { return row[column].is_number; });
}

std::string text_of(const Report& report) {
    std::string text;
    for (const auto& [name, value] : report.facts) text += fmt::format("{:<10}{}\n", name, escape_controls(value));
    for (const Table& table : report.tables) text += aligned_text(table);
    return report.findings.empty() ? text : fmt::format("{}\n{}\n", text, fmt::join(report.findings, "\n"));
}

std::string csv_of(const Report& report) {
    std::vector<Cell> names, values;
    for (const auto& [name, value] : report.facts) {
        names.emplace_back(name);
        values.emplace_back(value);
    }
    const Table& table = report.tables.at(0);
    std::string csv = csv_line(names, {table.columns.begin(), table.columns.end()});
    for (const std::vector<Cell>& row : table.rows) csv += csv_line(values, row);
    return csv;
}

}  // namespace rayscope

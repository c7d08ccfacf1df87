#pragma once

#include <optional>
#include <string>
#include <vector>

/// What a measuring command found, and its forms. In each of them, users' text stays text.
namespace rayscope {

struct Cell {
    Cell(std::string words) : text(std::move(words)) {}
    Cell(std::string_view words) : text(words) {}
    Cell(const char* words) : text(words) {}

    /// An empty one is shown as unavailable.
    Cell(std::optional<double> number, int decimals);

    std::string text;
    bool is_number = false;
};

struct Table {
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;

    bool has_numbers(size_t column) const;
};

struct Plot {
    std::string title;
    std::string svg;
};

struct Report {
    std::string title;
    std::vector<std::pair<std::string, std::string>> facts;  ///< what was measured, and on what
    std::vector<Table> tables;                               ///< the main one first
    std::vector<std::string> findings;                       ///< sentences
    std::vector<Plot> plots;
};

std::string text_of(const Report& report);

/// The main table, with the facts in each row. Text that a spreadsheet would run as a formula gets a leading quote.
std::string csv_of(const Report& report);

/// One page that needs no other file.
std::string html_of(const Report& report);

std::string escape_html(std::string_view text);

}  // namespace rayscope

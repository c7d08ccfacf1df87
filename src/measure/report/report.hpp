#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/program.hpp"
#include "compute/tracing.hpp"
#include "measure/experiment.hpp"

/// What a measuring command found, and how it is written as text, CSV or HTML. In each form, text that came from the
/// user is escaped.
namespace rayscope {

struct Cell {
    Cell(std::string words) : text(std::move(words)) {}
    Cell(std::string_view words) : text(words) {}
    Cell(const char* words) : text(words) {}

    /// An empty number is shown as unavailable.
    Cell(std::optional<double> number, int decimals);

    std::string text;
    bool is_number = false;
};

struct Table {
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;
    std::string legend;  ///< sentences that explain the columns

    bool has_numbers(size_t column) const;
};

struct Plot {
    std::string title;
    std::string svg;
};

struct Picture {
    std::string title;
    std::string png;
};

struct Report {
    std::string title;
    std::vector<std::pair<std::string, std::string>> facts;  ///< what was measured, and on what
    std::vector<Table> tables;                               ///< the main one first
    std::vector<std::string> findings;                       ///< sentences
    std::vector<Plot> plots;
    std::vector<Picture> pictures;  ///< only the HTML has them
};

std::string text_of(const Report& report);

/// The main table, with the facts in each row. Text that a spreadsheet would run as a formula gets a leading quote.
std::string csv_of(const Report& report);

/// One page that needs no other file.
std::string html_of(const Report& report);

std::string escape_html(std::string_view text);

// The tables that the commands and the viewer's overlay share (tables.cpp)

inline constexpr std::string_view interval_legend =
    "low and high are the ends of the ratio's confidence interval. The verdict is faster or slower if the whole\n"
    "interval lies beyond 1%, equivalent if it lies within 1%, and otherwise inconclusive.";

/// A table with the given columns, followed by those that add_comparison fills.
Table comparison_table(std::string title, std::vector<std::string> first_columns);
void add_comparison(Table& table, std::vector<Cell> first_cells, const StageComparison& stage);

Table api_table(const std::vector<ApiFunction>& api);
Table object_table(const std::vector<ObjectCount>& objects);
Table kernel_table(const std::vector<KernelMemory>& kernels);

// Plots, as SVG that takes its style from the report's page (plots.cpp)

/// The time of each frame, in order.
std::string series_plot(const std::vector<double>& ms);

std::string bar_plot(const std::vector<std::pair<std::string, double>>& ms);

/// Histograms of A's times above the axis, and of B's below it.
std::string distribution_plot(const std::array<std::vector<double>, 2>& ms);

/// Ratios with their confidence intervals, drawn over a band that shows the margin.
std::string interval_plot(const std::vector<std::pair<std::string, Comparison>>& rows, double margin);

}  // namespace rayscope

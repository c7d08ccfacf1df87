#include <fmt/core.h>

#include "measure/report/report.hpp"

namespace rayscope {

Table comparison_table(std::string title, std::vector<std::string> first_columns) {
    first_columns.insert(first_columns.end(), {"A ms", "B ms", "B/A", "low", "high", "B is"});
    return {std::move(title),
            std::move(first_columns),
            {},
            fmt::format("A ms and B ms are the sides' mean times, and B/A is their ratio.\n{}", interval_legend)};
}

void add_comparison(Table& table, std::vector<Cell> first_cells, const StageComparison& stage) {
    std::vector<Cell>& row = table.rows.emplace_back(std::move(first_cells));
    for (const auto& ms : stage.ms) row.push_back(ms ? Cell(ms, 3) : Cell(""));
    if (const auto& c = stage.comparison)
        row.insert(row.end(), {{c->ratio, 3}, {c->low, 3}, {c->high, 3}, name_of(c->verdict)});
    row.resize(table.columns.size(), "");
}

Table api_table(const std::vector<ApiFunction>& api) {
    Table table{"OpenCL calls, in ms", {"function", "share %", "calls", "total", "mean", "max", "min"}};
    table.legend = "share is the function's part of the time in all calls. mean, max and min are for one call.";
    for (const ApiFunction& f : api) {
        table.rows.push_back({f.name,
                              {100 * f.total_ms / total_ms(api), 1},
                              {f.calls, 0},
                              {f.total_ms, 3},
                              {f.mean_ms(), 4},
                              {f.max_ms, 4},
                              {f.min_ms, 4}});
    }
    return table;
}

Table object_table(const std::vector<ObjectCount>& objects) {
    Table table{"OpenCL objects", {"type", "created", "alive"}};
    table.legend = "created counts the objects that were made during the timed frames, and alive those that exist.";
    for (const auto& [type, created, alive] : objects) table.rows.push_back({type, {created, 0}, {alive, 0}});
    return table;
}

Table kernel_table(const std::vector<KernelMemory>& kernels) {
    Table table{"Kernels' memory, in bytes", {"kernel", "private", "local"}};
    table.legend = "private memory is for each work-item, and local memory for each work-group.";
    for (const auto& [name, own, local] : kernels) table.rows.push_back({name, {own, 0}, {local, 0}});
    return table;
}

}  // namespace rayscope

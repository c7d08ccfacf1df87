#include "measure/report/runtime_tables.hpp"

namespace rayscope {

Table api_table(const std::vector<ApiFunction>& api) {
    Table table{"OpenCL calls, in ms", {"function", "share %", "calls", "total", "mean", "max", "min"}};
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
    for (const auto& [type, created, alive] : objects) table.rows.push_back({type, {created, 0}, {alive, 0}});
    return table;
}

Table kernel_table(const std::vector<KernelMemory>& kernels) {
    Table table{"Kernels' memory, in bytes", {"kernel", "private", "local"}};
    for (const auto& [name, own, local] : kernels) table.rows.push_back({name, {own, 0}, {local, 0}});
    return table;
}

}  // namespace rayscope

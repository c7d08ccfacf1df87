#include "render/albedo_tables.hpp"

#include <fmt/core.h>

#include <cstring>

#include "compute/queue.hpp"
#include "shared/albedo_tables.h"

namespace rayscope {
namespace {

constexpr uint32_t slice_entries = ALBEDO_SIDE * ALBEDO_SIDE;

void fill_slices(const Context& context, KernelLibrary& kernels, uint32_t first, uint32_t end, std::span<vec4> tables) {
    const auto bytes = std::as_writable_bytes(tables.subspan(first * slice_entries, (end - first) * slice_entries));
    const std::string key = fmt::format("{} {}", first, kernels.source_of("albedo_tables").cache_key(context.device()));
    if (const auto stored = kernels.cache().find(key); stored && stored->size() == bytes.size()) {
        std::memcpy(bytes.data(), stored->data(), bytes.size());
        return;
    }
    const Memory buffer = context.create_buffer("the albedo tables", bytes.size());
    Queue queue(context);
    queue.launch("albedo tables", kernels.get("albedo_tables", "albedo_tables").with(first * slice_entries, buffer),
                 (end - first) * slice_entries, ALBEDO_SIDE);
    queue.read("albedo tables", buffer, bytes);
    queue.finish();
    kernels.cache().store(key, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

Memory make_albedo_tables(const Context& context, KernelLibrary& kernels) {
    const auto has = [&](const char* feature) { return kernels.features().at(feature) != 0; };
    std::vector<vec4> tables(ALBEDO_SLICES * slice_entries);
    if (has("HAS_SPECULAR") || has("HAS_SHEEN")) fill_slices(context, kernels, 0, ALBEDO_FIRST_ANISOTROPIC, tables);
    if (has("HAS_ANISOTROPY")) fill_slices(context, kernels, ALBEDO_FIRST_ANISOTROPIC, ALBEDO_FIRST_GLASS, tables);
    if (has("HAS_GLASS")) fill_slices(context, kernels, ALBEDO_FIRST_GLASS, ALBEDO_SLICES, tables);
    return context.create_buffer_from("the albedo tables", tables);
}

}  // namespace rayscope

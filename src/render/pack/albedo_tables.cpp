#include <fmt/core.h>

#include <cstring>

#include "render/device_scene.hpp"

namespace rayscope {
namespace {

constexpr uint32_t slice_entries = ALBEDO_SIDE * ALBEDO_SIDE;

void fill_slices(KernelLibrary& kernels, uint32_t first, uint32_t end, std::span<vec4> tables) {
    const Context& context = kernels.context();
    const auto bytes = std::as_writable_bytes(tables.subspan(first * slice_entries, (end - first) * slice_entries));
    const std::string key = fmt::format(
        "{} {}", first, kernels.source_of(albedo_kernel.file, general_variant()).cache_key(context.device()));
    if (const auto stored = kernels.cache().find(key); stored && stored->size() == bytes.size()) {
        std::memcpy(bytes.data(), stored->data(), bytes.size());
        return;
    }
    const Memory buffer = context.create_buffer("the albedo tables", bytes.size());
    Queue queue(context);
    Kernel& kernel = kernels.get(albedo_kernel, general_variant());
    queue.launch("albedo tables", kernel.with({{"first", first * slice_entries}, {"tables", buffer}}),
                 (end - first) * slice_entries, ALBEDO_SIDE);
    queue.read("albedo tables", buffer, bytes);
    queue.finish();
    kernels.cache().store(key, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

void pack_albedo_tables(KernelLibrary& kernels, SceneArrays& arrays) {
    const auto has = [&](const char* feature) { return kernels.features().at(feature) != 0; };
    LargeVector<vec4>& tables = arrays.albedo_tables.host;
    tables.assign(ALBEDO_SLICES * slice_entries, vec4(0));
    if (has("HAS_SPECULAR") || has("HAS_SHEEN")) fill_slices(kernels, 0, ALBEDO_FIRST_ANISOTROPIC, tables);
    if (has("HAS_ANISOTROPY")) fill_slices(kernels, ALBEDO_FIRST_ANISOTROPIC, ALBEDO_FIRST_GLASS, tables);
    if (has("HAS_GLASS")) fill_slices(kernels, ALBEDO_FIRST_GLASS, ALBEDO_BECKMANN, tables);
    if (has("HAS_OTHER_MODELS")) fill_slices(kernels, ALBEDO_BECKMANN, ALBEDO_SLICES, tables);
}

}  // namespace rayscope

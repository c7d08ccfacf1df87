// Lays out the mip chains in one buffer, and fills it. That buffer is often most of a scene, so unlike the other arrays
// it is never assembled on the host.

#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "core/parallel.hpp"
#include "render/list_kernels.hpp"
#include "render/pack/materials.hpp"

namespace rayscope {
namespace {

/// The chains that the materials read. A location says so far only whether the chain needs its smaller levels.
std::map<MipChain, ChainLocation> chains_of(const Scene& scene) {
    std::map<MipChain, ChainLocation> chains;
    for (const Material& material : scene.materials) {
        for (size_t index = 0; index < texture_slot_count; ++index) {
            const auto slot = static_cast<TextureSlot>(index);
            if (const auto& texture = material.texture(slot)) {
                chains[chain_for(material, slot)].has_levels |= reads_mip_levels(*texture, slot);
            }
        }
    }
    return chains;
}

/// Gives each chain its size and its place, and returns the number of bytes that they take together.
uint64_t place_chains(const Scene& scene, int longest_side, std::map<MipChain, ChainLocation>& chains) {
    uint64_t words = 0;
    for (auto& [chain, location] : chains) {
        location.level_list = words;
        location.size = size_within(scene.images[chain.image], longest_side);
        words += chain_words(scene.images[chain.image], location);
    }
    return words * sizeof(uint32_t);
}

/// Each launch makes the next level of all the chains.
void make_mip_levels(KernelLibrary& library, const Memory& texels, std::span<const std::vector<gpu::MipStep>> chains) {
    const Context& context = library.context();
    Queue queue(context, Queue::Profiles::no);
    ListKernels kernels(library, queue, "mip levels");
    for (size_t level = 0;; ++level) {
        std::vector<gpu::MipStep> steps;
        std::vector<uint32_t> first_items{0};
        for (const std::vector<gpu::MipStep>& chain : chains) {
            if (level >= chain.size()) continue;
            const uint32_t size = steps.emplace_back(chain[level]).size;
            first_items.push_back(first_items.back() + std::max((size & 0xFFFF) / 2, 1u) * std::max(size >> 17, 1u));
        }
        if (steps.empty()) return queue.wait();
        kernels.launch(mip_level_kernel, first_items.back(),
                       {{"count", first_items.back()},
                        {"step_count", static_cast<uint32_t>(steps.size())},
                        {"first_items", context.create_buffer_from("the mip levels", first_items)},
                        {"steps", context.create_buffer_from("the mip levels", steps)},
                        {"texels", texels}});
    }
}

}  // namespace

bool reads_mip_levels(const Texture& texture, TextureSlot slot) {
    return texture.mipmaps && !is_read_alone(slot);
}

bool TexelLayout::suits(const Scene& scene) const {
    return std::ranges::all_of(chains_of(scene), [&](const auto& wanted) {
        return stored_as.contains(wanted.first) && (at(wanted.first).has_levels || !wanted.second.has_levels);
    });
}

TexelLayout lay_out_texels(const Scene& scene, uint64_t budget) {
    const auto by_chain = chains_of(scene);
    const std::vector<std::pair<MipChain, ChainLocation>> wanted(by_chain.begin(), by_chain.end());
    std::vector<MipChain> stored(wanted.size());
    parallel_for(wanted.size(), [&](size_t i) {
        stored[i] = wanted[i].first;
        if (!coverage_matters(scene, stored[i])) stored[i].coverage.reset();
    });
    TexelLayout layout;
    for (size_t i = 0; i < wanted.size(); ++i) {
        layout.stored_as[wanted[i].first] = stored[i];
        layout.chains[stored[i]].has_levels |= wanted[i].second.has_levels;
    }

    budget = std::min<uint64_t>(budget, sizeof(uint32_t) * std::numeric_limits<uint32_t>::max());
    int longest_side = max_image_side;
    const uint64_t full_bytes = layout.bytes = place_chains(scene, longest_side, layout.chains);
    while (longest_side > 1 && layout.bytes > budget) {
        longest_side /= 2;
        layout.bytes = place_chains(scene, longest_side, layout.chains);
    }
    if (longest_side < max_image_side) {
        layout.warning = fmt::format(
            "the textures need {} MiB and the device has {} MiB for them, so they were scaled "
            "down to at most {} pixels on each side",
            full_bytes >> 20, budget >> 20, longest_side);
    }
    return layout;
}

void upload_texels(KernelLibrary& library, const Scene& scene, const TexelLayout& layout, SceneArrays& arrays) {
    const Context& context = library.context();
    const Memory& texels = arrays.texels.device = context.create_buffer(arrays.texels.description, layout.bytes);
    const std::vector<std::pair<MipChain, ChainLocation>> chains(layout.chains.begin(), layout.chains.end());
    std::vector<std::vector<gpu::MipStep>> steps(chains.size());
    std::mutex one_write_at_a_time;
    parallel_for(chains.size(), [&](size_t i) {
        const auto send = [&](size_t offset, std::span<const std::byte> bytes) {
            const std::scoped_lock lock(one_write_at_a_time);
            context.write(arrays.texels.description, texels, offset, bytes);
        };
        // Each write waits for the device, so small pieces that follow each other are gathered into one.
        constexpr size_t most_gathered = 1 << 20;
        std::vector<std::byte> gathered;
        size_t start = 0;
        steps[i] =
            write_chain(scene, chains[i].first, chains[i].second, [&](size_t word, std::span<const std::byte> bytes) {
                const size_t offset = word * sizeof(uint32_t);
                const bool is_large = bytes.size() > most_gathered;
                if (is_large || offset != start + gathered.size())
                    send(std::exchange(start, offset), std::exchange(gathered, {}));
                if (is_large) return send(offset, bytes);
                gathered.insert(gathered.end(), bytes.begin(), bytes.end());
            });
        send(start, gathered);
    });
    make_mip_levels(library, texels, steps);
}

}  // namespace rayscope

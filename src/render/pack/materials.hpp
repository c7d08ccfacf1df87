#pragma once

#include <map>
#include <optional>
#include <string>

#include "render/kernel_library.hpp"
#include "render/pack/mip_chain.hpp"
#include "render/scene_arrays.hpp"
#include "scene/scene.hpp"

/// Packs the materials, and the images that their textures use.
namespace rayscope {

/// Whether the kernels read this texture by itself, and at full size, instead of in their loop over a material's
/// others.
inline bool is_read_alone(TextureSlot slot) {
    using enum TextureSlot;
    return slot == opacity || slot == emission || slot == bump || slot == blend;
}

/// Whether the kernels read the texture's smaller levels.
bool reads_mip_levels(const Texture& texture, TextureSlot slot);

struct TexelLayout {
    std::map<MipChain, ChainLocation> chains;  ///< those that are stored
    std::map<MipChain, MipChain> stored_as;    ///< for each chain that a material reads, an equal one that is stored
    uint64_t bytes = 0;
    std::optional<std::string> warning;  ///< that the images were scaled down

    const ChainLocation& at(const MipChain& chain) const { return chains.at(stored_as.at(chain)); }

    /// Whether it has all that the scene's materials read now. A new alpha cutoff, for example, needs a new chain.
    bool suits(const Scene& scene) const;
};

/// Halves the largest images until all of them fit in `budget` bytes.
TexelLayout lay_out_texels(const Scene& scene, uint64_t budget);

inline constexpr KernelName mip_level_kernel{"mip_levels", "make_mip_level"};

/// Creates and fills the device's buffer of `texels`.
void upload_texels(KernelLibrary& library, const Scene& scene, const TexelLayout& layout, SceneArrays& arrays);

/// The grids of all the materials, each once, in the order in which pack_grids stores them.
std::vector<std::shared_ptr<const Grid>> grids_of(const Scene& scene);

/// Fills `volume_cells` and `voxels`.
void pack_grids(const Scene& scene, SceneArrays& arrays);

/// Whether pack_media depends on where the instances are.
bool has_placed_media(const Scene& scene);

/// Fills `media`, `volumes` and their constants, and gives each of the packed materials its medium.
void pack_media(const Scene& scene, SceneArrays& arrays);

/// Fills `materials` and `textures`, and calls pack_media. The layout must suit the scene.
void pack_materials(const Scene& scene, const TexelLayout& texels, SceneArrays& arrays);

}  // namespace rayscope

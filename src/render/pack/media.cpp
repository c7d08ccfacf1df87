// Packs the media that fill the scene's solids, its fog, and its grids.

#include <bit>

#include "core/error.hpp"
#include "render/pack/materials.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

static_assert(Grid::cell_side == CELL_SIDE && sizeof(Grid::Cell) == sizeof(gpu::VolumeCell));

/// Every ray is tested against every volume.
constexpr size_t max_volumes = 256;

vec3 absorption_of(const Material& material) {
    return material.absorption - glm::log(glm::max(material.attenuation_color, 1e-6f)) / material.attenuation_distance;
}

/// For each material that encloses a medium, the diagonal of the largest part that has it.
std::vector<float> solid_sizes(const Scene& scene) {
    std::vector<std::optional<Box>> boxes(scene.geometries.size());
    std::vector<float> sizes(scene.materials.size());
    for (const auto& [mesh, transform] : scene.instances) {
        for (const Part& part : scene.meshes[mesh].parts) {
            if (!scene.materials[part.material].encloses_medium()) continue;
            std::optional<Box>& box = boxes[part.geometry];
            if (!box) {
                box.emplace();
                for (const vec3& position : scene.geometries[part.geometry].positions) box->grow(position);
            }
            if (!box->empty())
                sizes[part.material] = std::max(sizes[part.material], glm::length(mat3(transform) * box->size()));
        }
    }
    return sizes;
}

gpu::Medium pack_fog(const Scene& scene) {
    const Fog& fog = scene.fog;
    Box box = !fog.exists() ? Box() : fog.box ? *fog.box : bounds_of(scene);
    if (box.empty()) box = {vec3(0), vec3(0)};
    return {fog.absorption, 1, fog.scattering, fog.asymmetry, {box.min, 0}, {box.max, 0}};
}

/// `volume` has its coefficients already.
gpu::Volume placed(gpu::Volume volume, const Grid& grid, const mat4& transform,
                   std::span<const std::shared_ptr<const Grid>> grids) {
    for (size_t i = 0; grids[i].get() != &grid; ++i) {
        volume.first_cell += grids[i]->cells().size();
        volume.first_voxel += grids[i]->voxels().size();
    }
    const mat4 to_world = transform * grid.to_object();
    const mat4 rows = glm::transpose(glm::inverse(glm::dmat4(to_world)));
    for (int i = 0; i < 3; ++i) volume.to_grid[i] = rows[i];
    volume.low = grid.bounds().min;
    volume.high = grid.bounds().max;
    volume.cells = {grid.cell_counts(), 0};
    volume.collision_rate = max_component(volume.scattering + volume.absorption);
    // Emission is gathered at the collisions, so even a clear volume needs one in each of its brightest cells.
    const float cell_size = Grid::cell_side * std::cbrt(std::abs(glm::determinant(glm::dmat3(to_world))));
    if (max_component(volume.emission) > 0)
        volume.collision_rate = std::max(volume.collision_rate, 1 / (cell_size * grid.peak()));
    return volume;
}

void pack_volumes(const Scene& scene, SceneArrays& arrays) {
    const auto grids = grids_of(scene);
    LargeVector<gpu::Volume>& volumes = arrays.volumes.host;
    volumes.clear();
    for (size_t i = 0; i < scene.instances.size() && !grids.empty(); ++i) {
        const Instance& instance = scene.instances[i];
        const auto add = [&](const std::shared_ptr<const Grid>& grid, const gpu::Volume& volume) {
            if (grid && grid->peak() > 0 && max_component(volume.scattering + volume.absorption + volume.emission) > 0)
                volumes.push_back(placed(volume, *grid, instance.transform, grids));
            if (volumes.size() > max_volumes)
                throw Error("the scene has more than the limit of {} placed grids", max_volumes);
        };
        for (const Part& part : scene.meshes[instance.mesh].parts) {
            const Material& material = scene.materials[part.material];
            if (!material.has_grids()) continue;
            add(material.density_grid, {.scattering = material.scattering,
                                        .asymmetry = material.asymmetry,
                                        .absorption = absorption_of(material),
                                        .emission = material.emission_grid ? vec3(0) : material.volume_emission});
            add(material.emission_grid, {.emission = material.volume_emission});
        }
    }
    arrays.volume_count = volumes.size();
}

}  // namespace

std::vector<std::shared_ptr<const Grid>> grids_of(const Scene& scene) {
    std::vector<std::shared_ptr<const Grid>> grids;
    for (const Material& material : scene.materials) {
        for (const auto& grid : {material.density_grid, material.emission_grid}) {
            if (grid && std::ranges::count(grids, grid) == 0) grids.push_back(grid);
        }
    }
    return grids;
}

void pack_grids(const Scene& scene, SceneArrays& arrays) {
    for (const auto& grid : grids_of(scene)) {
        for (const auto [majorant, brick] : grid->cells()) arrays.volume_cells.host.push_back({majorant, brick});
        arrays.voxels.host.insert(arrays.voxels.host.end(), grid->voxels().begin(), grid->voxels().end());
    }
    if (std::max(arrays.voxels.host.size(), arrays.volume_cells.host.size()) > UINT32_MAX)
        throw Error("the scene's grids have more than the limit of {} voxels together", UINT32_MAX);
}

bool has_placed_media(const Scene& scene) {
    return (scene.fog.exists() && !scene.fog.box) || std::ranges::any_of(scene.materials, &Material::has_grids);
}

void pack_media(const Scene& scene, SceneArrays& arrays) {
    std::vector<uint32_t> solids;
    for (uint32_t i = 0; i < scene.materials.size(); ++i) {
        if (scene.materials[i].encloses_medium()) solids.push_back(i);
    }
    if (solids.size() > MAX_MEDIUM) {
        throw Error("the scene has {} materials that enclose a medium, and the limit is {}", solids.size(), MAX_MEDIUM);
    }
    if (solids.size() > 1) {
        const std::vector<float> sizes = solid_sizes(scene);
        std::ranges::stable_sort(solids, std::greater(), [&](uint32_t i) { return sizes[i]; });
    }

    arrays.media.host.assign(1, pack_fog(scene));
    for (const uint32_t i : solids) {
        const Material& material = scene.materials[i];
        arrays.materials.host[i].medium = arrays.media.host.size();
        arrays.media.host.push_back(
            {absorption_of(material), material.volume ? 1 : material.ior, material.scattering, material.asymmetry});
    }
    // A whole number of entries must fit in a stack.
    arrays.medium_bits = std::bit_ceil<uint32_t>(std::bit_width(solids.size()));
    arrays.has_boundaries = std::ranges::any_of(scene.materials, &Material::is_boundary);
    pack_volumes(scene, arrays);
}

}  // namespace rayscope

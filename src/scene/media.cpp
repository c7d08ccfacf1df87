#include "scene/media.hpp"

#include "core/error.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

bool lies_within(ivec3 index, ivec3 first, ivec3 last) {
    return glm::all(glm::greaterThanEqual(index, first)) && glm::all(glm::lessThanEqual(index, last));
}

}  // namespace

// A layer of zeros surrounds the values, so that they fade out.
Grid::Grid(ivec3 first, ivec3 last, const mat4& index_to_object)
    : first_(first),
      last_(last),
      to_object_(index_to_object * compose(vec3(first) - 1.0f, mat3(1), vec3(1))),
      bounds_{vec3(0), vec3(last) - vec3(first) + 2.0f},
      voxels_(brick_voxels) {
    const glm::dvec3 sides = glm::dvec3(last) - glm::dvec3(first) + 1.0,
                     counts = glm::ceil((sides + 2.0) / double{cell_side});
    if (min_component(sides) < 1) throw Error("the grid is empty");
    if (counts.x * counts.y * counts.z > max_cells || max_component(sides) > 1 << 15) {
        throw Error("a grid of {:.0f}x{:.0f}x{:.0f} voxels is beyond the limit of 32768 along a side and {} in all",
                    sides.x, sides.y, sides.z, max_cells * brick_voxels);
    }
    check_affine(to_object_);
    if (rank_of(mat3(to_object_)) != Rank::full) throw Error("the grid's transform is singular");
    counts_ = counts;
    cells_.resize(static_cast<size_t>(counts_.x) * counts_.y * counts_.z);
}

void Grid::set(ivec3 index, float value) {
    if (!(value > 0 && std::isfinite(value))) return;
    if (!lies_within(index, first_, last_)) throw Error("the grid has a value outside its own bounds");
    value = std::min(value, max_coefficient);
    const ivec3 voxel = index - first_ + 1, own = voxel / cell_side, within = voxel % cell_side;
    uint32_t& brick = cell_at(own).brick;
    if (brick == 0) {
        if (voxels_.size() >= max_voxels)
            throw Error("the grid has more than the limit of {} voxels that are not 0", max_voxels);
        brick = voxels_.size() / brick_voxels;
        voxels_.resize(voxels_.size() + brick_voxels);
    }
    voxels_[brick * brick_voxels + (within.z * cell_side + within.y) * cell_side + within.x] = value;
    peak_ = std::max(peak_, value);
    // A voxel on a cell's low face is interpolated in the cell below too.
    const ivec3 lowest = (voxel - 1) / cell_side;
    for (ivec3 cell = lowest; cell.z <= own.z; ++cell.z) {
        for (cell.y = lowest.y; cell.y <= own.y; ++cell.y) {
            for (cell.x = lowest.x; cell.x <= own.x; ++cell.x)
                cell_at(cell).majorant = std::max(cell_at(cell).majorant, value);
        }
    }
}

/// One sweep of a chamfer distance transform. A cell learns from the 13 neighbours that the sweep has passed.
void Grid::spread_gaps(int direction) {
    for (size_t step = 0; step < cells_.size(); ++step) {
        const size_t index = direction > 0 ? step : cells_.size() - 1 - step;
        float& own = cells_[index].majorant;
        const ivec3 cell(index % counts_.x, index / counts_.x % counts_.y, index / counts_.x / counts_.y);
        for (int i = 0; i < 13 && own < 0; ++i) {
            const ivec3 neighbour = cell + direction * (ivec3(i % 3, i / 3 % 3, i / 9) - 1);
            if (!lies_within(neighbour, ivec3(0), counts_ - 1)) continue;
            const float other = cell_at(neighbour).majorant;
            own = other > 0 ? 0 : std::max(own, other - 1);
        }
    }
}

void Grid::finish() {
    for (Cell& cell : cells_) {
        if (cell.majorant == 0) cell.majorant = -max_component(counts_);
    }
    spread_gaps(1);
    spread_gaps(-1);
}

Grid Grid::filling_unit_cube(ivec3 size, std::span<const float> values) {
    if (min_component(size) < 1 || static_cast<double>(size.x) * size.y * size.z != static_cast<double>(values.size()))
        throw Error("a grid of {}x{}x{} voxels cannot have {} values", size.x, size.y, size.z, values.size());
    // The outermost values are repeated, so that they hold up to the cube's faces.
    Grid grid(ivec3(-1), size, compose(0.5f / vec3(size), mat3(1), 1.0f / vec3(size)));
    for (ivec3 index(-1); index.z <= size.z; ++index.z) {
        for (index.y = -1; index.y <= size.y; ++index.y) {
            for (index.x = -1; index.x <= size.x; ++index.x) {
                const ivec3 from = glm::clamp(index, ivec3(0), size - 1);
                grid.set(index, values[(static_cast<size_t>(from.z) * size.y + from.y) * size.x + from.x]);
            }
        }
    }
    grid.bounds_ = {vec3(1.5f), vec3(size) + 1.5f};
    grid.finish();
    return grid;
}

}  // namespace rayscope

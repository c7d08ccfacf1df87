#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/math.hpp"

/// The media that are not a part of a material: the fog, and grids of values that vary in space.
namespace rayscope {

/// The limits of a coefficient per unit length, and of the asymmetry of a phase function.
inline constexpr float max_coefficient = 1e12f;
inline constexpr float max_asymmetry = 0.99f;

/// The medium outside all solids.
struct Fog {
    vec3 scattering{0};
    vec3 absorption{0};
    float asymmetry = 0;
    std::optional<Box> box;  ///< that it fills; by default, the box around the scene

    bool operator==(const Fog&) const = default;

    bool exists() const { return max_component(scattering + absorption) > 0; }
};

/// Values that are never negative, at the points of space whose coordinates are whole numbers. They are interpolated
/// linearly. Only the cells that hold a value above 0 take up a brick of voxels.
class Grid {
public:
    static constexpr int cell_side = 4;
    static constexpr size_t brick_voxels = cell_side * cell_side * cell_side;
    static constexpr uint64_t max_cells = 1 << 27, max_voxels = 1 << 30;

    struct Cell {
        /// The highest value in the cell. If it is -n, the cell is empty, and so are the n layers of cells around it.
        float majorant = 0;
        uint32_t brick = 0;  ///< the first brick holds zeros
    };

    /// A grid of zeros, which can hold values from `first` to `last`. Throws an Error if that is too large.
    Grid(ivec3 first, ivec3 last, const mat4& index_to_object);

    /// Throws an Error if the index is out of range, or the grid gets too large. A value that is negative or not finite
    /// stays 0.
    void set(ivec3 index, float value);

    /// Must be called after the last `set`.
    void finish();

    /// A grid that fills the unit cube, with each value at the centre of its own part. x changes fastest in `values`.
    static Grid filling_unit_cube(ivec3 size, std::span<const float> values);

    /// From the grid's own space, in which the first voxel is at the origin, to the object's.
    const mat4& to_object() const { return to_object_; }
    const Box& bounds() const { return bounds_; }  ///< in the grid's space; beyond them, the grid is 0
    Box object_bounds() const { return transform_box(to_object_, bounds_); }

    ivec3 cell_counts() const { return counts_; }
    std::span<const Cell> cells() const { return cells_; }
    std::span<const float> voxels() const { return voxels_; }
    float peak() const { return peak_; }

private:
    Cell& cell_at(ivec3 cell) {
        return cells_[(static_cast<size_t>(cell.z) * counts_.y + cell.y) * counts_.x + cell.x];
    }
    void spread_gaps(int direction);

    ivec3 first_, last_, counts_{0};
    mat4 to_object_;
    Box bounds_;
    std::vector<Cell> cells_;
    std::vector<float> voxels_;
    float peak_ = 0;
};

}  // namespace rayscope

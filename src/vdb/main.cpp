// The program rayscope-vdb, which reads OpenVDB and NanoVDB files for rayscope. It is a process of its own, because
// loading OpenVDB would slow every start, and because both libraries trust the offsets in a file.

#define NANOVDB_USE_BLOSC
#define NANOVDB_USE_ZIP
#include <nanovdb/util/IO.h>
#include <openvdb/io/File.h>
#include <openvdb/openvdb.h>

#include "core/child_process.hpp"
#include "core/error.hpp"
#include "core/names.hpp"
#include "import/vdb_messages.hpp"

namespace rayscope::import::vdb {
namespace {

template <class Value>
void send(const Value& value) {
    system::send_to_parent({reinterpret_cast<const char*>(&value), sizeof value});
}

/// The index of the grid that has each role, given the names of the file's grids of floats.
struct Roles {
    explicit Roles(const std::vector<std::string>& names) {
        if (names.empty()) throw Error("it has no grid of floats");
        const auto named = [&](std::string_view name) -> std::optional<size_t> {
            const auto found = std::ranges::find(names, name, lower_case);
            return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
        };
        for (const char* name : {"temperature", "flames", "flame", "emission"})
            emission = named(name) ? named(name) : emission;
        is_temperature = emission && emission == named("temperature");
        // If no name is known, the first grid is the density.
        density = named("density") || emission ? named("density") : 0;
    }

    std::optional<size_t> density, emission;
    bool is_temperature = false;
};

/// Sends one grid of either library. `accessor` must have NanoVDB's `probeLeaf`, `isActive` and `getValue`.
template <class Coord, class Bounds, class Accessor, class ToWorld>
void send_grid(Message role, const Roles& roles, const Bounds& bounds, Accessor accessor, ToWorld to_world) {
    if (bounds.empty()) return;
    GridHeader header{.is_temperature = roles.is_temperature};
    for (int column = 0; column < 4; ++column) {
        const auto origin = to_world(0, 0, 0), point = to_world(column == 0, column == 1, column == 2);
        for (int row = 0; row < 3; ++row)
            header.index_to_world[4 * column + row] = point[row] - (column < 3 ? origin[row] : 0);
    }
    header.index_to_world[15] = 1;
    for (int axis = 0; axis < 3; ++axis) {
        header.first[axis] = bounds.min()[axis];
        header.last[axis] = bounds.max()[axis];
    }
    send(role);
    send(header);
    const auto send_block = [&](int x, int y, int z) {
        // Outside the leaves, a whole block has one value.
        if (!accessor.probeLeaf(Coord(x, y, z)) && !(accessor.getValue(Coord(x, y, z)) > 0)) return;
        Block block{{x, y, z}};
        for (int i = 0; i < std::ssize(block.values); ++i) {
            const Coord voxel(x + i % block_side, y + i / block_side % block_side, z + i / block_side / block_side);
            block.values[i] = accessor.isActive(voxel) ? accessor.getValue(voxel) : 0;
        }
        send(Message::block);
        send(block);
    };
    for (int64_t z = header.first[2] & -block_side; z <= header.last[2]; z += block_side) {
        for (int64_t y = header.first[1] & -block_side; y <= header.last[1]; y += block_side) {
            for (int64_t x = header.first[0] & -block_side; x <= header.last[0]; x += block_side) send_block(x, y, z);
        }
    }
}

void refuse_level_set(bool is_level_set) {
    if (is_level_set)
        throw Error("its grid is a level set, which describes a surface; convert it to a fog volume or a mesh");
}

struct OpenVdbAccessor {
    openvdb::FloatGrid::ConstAccessor accessor;

    // NOLINTBEGIN(readability-identifier-naming): these are NanoVDB's names
    bool probeLeaf(openvdb::Coord voxel) const { return accessor.probeConstLeaf(voxel) != nullptr; }
    bool isActive(openvdb::Coord voxel) const { return accessor.isValueOn(voxel); }
    float getValue(openvdb::Coord voxel) const { return accessor.getValue(voxel); }
    // NOLINTEND(readability-identifier-naming)
};

void read_openvdb(const std::string& path) {
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open(false);
    std::vector<std::string> names;
    for (auto name = file.beginName(); name != file.endName(); ++name) {
        if (file.readGridMetadata(*name)->isType<openvdb::FloatGrid>()) names.push_back(*name);
    }
    const Roles roles(names);
    for (const auto& [role, index] :
         {std::pair(Message::density_grid, roles.density), {Message::emission_grid, roles.emission}}) {
        if (!index) continue;
        const auto grid = openvdb::gridPtrCast<openvdb::FloatGrid>(file.readGrid(names[*index]));
        refuse_level_set(grid->getGridClass() == openvdb::GRID_LEVEL_SET);
        if (!grid->transform().isLinear()) throw Error("its grid is a frustum, and only a box can be read");
        send_grid<openvdb::Coord>(
            role, roles, grid->evalActiveVoxelBoundingBox(), OpenVdbAccessor{grid->getConstAccessor()},
            [&](double x, double y, double z) { return grid->indexToWorld(openvdb::Vec3d(x, y, z)); });
    }
}

void read_nanovdb(const std::string& path) {
    std::vector<std::string> names;
    for (const auto& entry : nanovdb::io::readGridMetaData(path)) {
        if (entry.gridType == nanovdb::GridType::Float) names.push_back(entry.gridName);
    }
    const Roles roles(names);
    for (const auto& [role, index] :
         {std::pair(Message::density_grid, roles.density), {Message::emission_grid, roles.emission}}) {
        if (!index) continue;
        const auto handle = nanovdb::io::readGrid(path, names[*index]);
        const auto* grid = handle ? handle.grid<float>() : nullptr;
        if (!grid) throw Error("the grid \"{}\" is damaged", names[*index]);
        refuse_level_set(grid->isLevelSet());
        send_grid<nanovdb::Coord>(
            role, roles, grid->indexBBox(), grid->getAccessor(),
            [&](double x, double y, double z) { return grid->indexToWorld(nanovdb::Vec3d(x, y, z)); });
    }
}

}  // namespace
}  // namespace rayscope::import::vdb

int main(int argc, char** argv) {
    using namespace rayscope;
    using namespace import::vdb;
    if (argc != 3 || !system::attach_to_parent()) {
        std::fputs("rayscope starts this program by itself, to read .vdb and .nvdb files\n", stderr);
        return 2;
    }
    try {
        argv[1] == std::string_view("nanovdb") ? read_nanovdb(argv[2]) : read_openvdb(argv[2]);
        send(Message::end);
    } catch (const std::exception& error) {
        send(Message::error);
        system::send_to_parent(std::string_view(error.what()));
    }
}

#include "import/volumes.hpp"

#include <glm/gtc/type_ptr.hpp>

#include "core/cancellation.hpp"
#include "core/child_process.hpp"
#include "import/shapes.hpp"
#include "import/vdb_messages.hpp"

namespace rayscope::import {
namespace {

/// The other end of the pipe of rayscope-vdb.
class VdbReader {
public:
    VdbReader(const std::filesystem::path& program, const Source& source, bool is_nanovdb)
        : child_(program, {is_nanovdb ? "nanovdb" : "openvdb", source.path}),
          timeout_(60 + source.bytes.size() / 1'000'000) {}

    VdbGrids read() {
        VdbGrids grids;
        std::shared_ptr<Grid> grid;
        for (;;) {
            stop_if_cancelled();
            const auto message = receive<vdb::Message>();
            if (message == vdb::Message::block && grid) {
                add_block(receive<vdb::Block>(), *grid);
                continue;
            }
            if (grid) grid->finish();
            if (message == vdb::Message::end) return grids;
            if (message == vdb::Message::error) throw Error("cannot read it: {}", receive_text());
            const auto header = receive<vdb::GridHeader>();
            grid = std::make_shared<Grid>(glm::make_vec3(header.first.data()), glm::make_vec3(header.last.data()),
                                          glm::make_mat4(header.index_to_world.data()));
            (message == vdb::Message::density_grid ? grids.density : grids.emission) = grid;
            grids.emission_is_temperature = header.is_temperature != 0;
        }
    }

private:
    template <class Value>
    Value receive() {
        Value value{};
        for (std::span rest(reinterpret_cast<char*>(&value), sizeof value); !rest.empty();) {
            const size_t count = child_.read(rest, timeout_);
            if (count == 0) throw Error("the file is damaged: the library that reads it crashed or hung");
            rest = rest.subspan(count);
        }
        return value;
    }

    std::string receive_text() {
        std::string text(300, ' ');
        text.resize(child_.read(text, timeout_));
        return text;
    }

    static void add_block(const vdb::Block& block, Grid& grid) {
        constexpr int side = vdb::block_side;
        const ivec3 corner = glm::make_vec3(block.corner.data()) & -side;
        for (int i = 0; i < std::ssize(block.values); ++i)
            grid.set(corner + ivec3(i % side, i / side % side, i / side / side), block.values[i]);
    }

    system::ChildProcess child_;
    std::chrono::seconds timeout_;
};

Box bounds_of_grids(const Material& material) {
    Box bounds;
    for (const auto& grid : {material.density_grid, material.emission_grid}) {
        if (grid) bounds.grow(grid->object_bounds());
    }
    return bounds;
}

}  // namespace

VdbGrids read_vdb_grids(const Source& source) {
    const bool is_nanovdb = source.bytes.starts_with("NanoVDB");
    if (!is_nanovdb && !source.bytes.starts_with(" BDV")) throw Error("it is neither an OpenVDB nor a NanoVDB file");
    const std::filesystem::path program = installed_program("rayscope-vdb");
    if (!is_regular_file(program))
        throw Error("reading it needs the program rayscope-vdb, which is built with the CMake option RAYSCOPE_VDB");
    VdbGrids grids = VdbReader(program, source, is_nanovdb).read();
    if (!grids.density && !grids.emission) throw Error("its grid is empty");
    return grids;
}

uint32_t add_volume_mesh(Scene& scene, Material material) {
    const Box bounds = bounds_of_grids(material);
    if (!is_usable(bounds.min) || !is_usable(bounds.max)) throw Error("the grid reaches beyond {:g}", max_coordinate);
    Geometry box = make_box(bounds.size(), 0, 1);
    for (vec3& position : box.positions) position += bounds.center();
    scene.meshes.push_back(
        {material.name,
         {{static_cast<uint32_t>(scene.geometries.size()), static_cast<uint32_t>(scene.materials.size())}}});
    scene.geometries.push_back(std::move(box));
    scene.materials.push_back(std::move(material));
    return scene.meshes.size() - 1;
}

Scene read_vdb(const Source& source, const LoadOptions&) {
    const VdbGrids grids = read_vdb_grids(source);
    Material material{.name = "volume",
                      .volume = true,
                      .scattering = vec3(1),
                      .density_grid = grids.density,
                      .emission_grid = grids.emission};
    if (grids.emission && grids.emission->peak() > 0 && !grids.emission_is_temperature) {
        constexpr vec3 flame(20, 7, 1.4f);
        material.volume_emission = flame / (grids.emission->peak() * max_component(bounds_of_grids(material).size()));
    }
    Scene scene;
    scene.instances.push_back({add_volume_mesh(scene, std::move(material))});
    // A cloud is white only if light may scatter in it many times.
    scene.settings.trace.bounces = 64;
    return scene;
}

}  // namespace rayscope::import

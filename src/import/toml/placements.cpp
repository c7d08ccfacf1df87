#include "import/limits.hpp"
#include "import/toml/sections.hpp"
#include "import/transforms.hpp"

namespace rayscope::import {
namespace {

void read_grid(Table& grid, Placements& placements) {
    const Value counts = grid.require("count");
    const auto count = counts.vector<glm::ivec3>({1, max_instances});
    placements.step = grid.require("step").vector_or_number<vec3>();
    const double total = static_cast<double>(placements.cell.size()) * count.x * count.y * count.z;
    if (total > max_instances) {
        counts.fail(fmt::format("makes {:.0f} instances, more than the limit of {}", total, max_instances));
    }
    placements.count = count;
}

}  // namespace

mat4 read_transform(Table& table) {
    const auto translate = table.find("translate"), rotate = table.find("rotate"), scale = table.find("scale");
    if (const auto matrix = table.find("matrix")) {
        if (translate || rotate || scale) matrix->fail("cannot be combined with translate, rotate or scale");
        const std::vector<Value> rows = matrix->list(3, 3);
        return glm::transpose(
            mat4(rows[0].vector<vec4>(), rows[1].vector<vec4>(), rows[2].vector<vec4>(), {0, 0, 0, 1}));
    }
    return compose(translate ? translate->vector<vec3>() : vec3(0),
                   rotate ? rotation_of(rotate->vector<vec3>()) : mat3(1),
                   scale ? scale->vector_or_number<vec3>() : vec3(1));
}

void read_placements(Table& table, PlacedObject& object) {
    const mat4 own = read_transform(table);
    if (const auto instances = table.find("instances")) {
        instances->read_tables([&](Table& instance) { object.stated.push_back(read_transform(instance)); });
        for (const mat4& stated : object.stated) object.placements.cell.push_back(stated * own);
    } else {
        object.stated = object.placements.cell = {own};
    }
    if (const auto grid = table.find("grid")) {
        grid->read_table([&](Table& cells) { read_grid(cells, object.placements); });
        object.stated.clear();
    }
}

}  // namespace rayscope::import
